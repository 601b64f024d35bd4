name: Durchführung von Testfallsätzen
summary: Testfallsätze im Browser durchführen
description: Führt jeden Testfall in der Webanwendung aus und importiert Ergebnisse und Schrittkommentare in den Testzyklus.
default_model: gpt-5.5
default_variant: Browser
variants:
  - name: Browser
    description: Einfache Schritte laufen ohne Modell, die übrigen führt ein Modell aus.
    vars:
      hints:
        name: Hinweise
        description: Was ein Modell über die Anwendung wissen sollte, wenn ein Schritt eines braucht.
        value_type: text
    messages:
      - role: system
        file: guidance.jinja
