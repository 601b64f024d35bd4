name: Review von Testfallsätzen
summary: Testfallsätze prüfen
description: Sucht Lücken, unklare Schritte und fehlende Prüfungen und schreibt die Befunde in den Review-Kommentar.
default_model: gpt-5.5
default_variant: Umfassende Prüfung
variants:
  - name: Umfassende Prüfung
    description: Alle Befunde nach Gewicht, jeweils mit Vorschlag.
    vars: &vars
      glossary:
        name: Glossar
        description: Fachbegriffe, einer je Zeile, an die sich die Schritte halten sollen.
        value_type: text
    messages:
      - role: system
        file: full.jinja
      - role: user
        file: input.jinja
  - name: Kompakte Prüfung
    description: Die drei wichtigsten Befunde.
    vars: *vars
    messages:
      - role: system
        file: quick.jinja
      - role: user
        file: input.jinja
