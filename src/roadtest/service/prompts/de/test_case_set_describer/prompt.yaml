name: Beschreibung von Testfallsätzen
summary: Testfallsätze beschreiben
description: Fasst zusammen, was ein Testfallsatz abdeckt, und ergänzt das unter der vorhandenen Beschreibung.
default_model: gpt-5.5
default_variant: Vollständige Beschreibung
variants:
  - name: Vollständige Beschreibung
    description: Zweck, Ablauf, Prüfungen und Daten.
    messages:
      - role: system
        file: full.jinja
      - role: user
        file: input.jinja
  - name: Kurzbeschreibung
    description: Höchstens zwei Sätze.
    messages:
      - role: system
        file: short.jinja
      - role: user
        file: input.jinja
