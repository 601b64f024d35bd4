name: Test Case Set Executor
summary: Run test case sets in a browser
description: Carries out each test case in the web application, and imports the verdicts and step comments into the cycle.
default_model: gpt-5.5
default_variant: Browser
variants:
  - name: Browser
    description: Plain steps run without a model; a model carries out the others.
    vars:
      hints:
        name: Hints
        description: What a model should know about the application, for steps that need one.
        value_type: text
    messages:
      - role: system
        file: guidance.jinja
