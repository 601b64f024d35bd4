name: Fehlererklärung
summary: Fehlgeschlagene Testfälle erklären
description: Erklärt jeden fehlgeschlagenen Testfall im Durchführungskommentar des Testfallsatzes.
default_model: gpt-5.5
default_variant: Detaillierte Erklärung
variants:
  - name: Detaillierte Erklärung
    description: Was geschah, die wahrscheinliche Ursache und der nächste Schritt.
    vars:
      validate_output:
        name: Antwort gegenprüfen
        description: Lässt das Modell jede Aussage vor der Antwort am Ablauf prüfen.
        value_type: boolean
        default_value: false
    messages:
      - role: system
        file: detailed.jinja
      - role: user
        file: input.jinja
