name: Case Ideas
summary: Propose further test cases
description: Proposes parameter values that a test case set does not try yet.
default_model: gpt-5.5
default_variant: default
variants:
  - name: default
    vars:
      count:
        name: How many
        value_type: number
        default_value: 3
      focus:
        name: What to aim at
        value_type: enum
        choices: [limits, invalid input, everyday use]
        default_value: limits
    messages:
      - role: user
        text: |
          {{ agent.test_case_set }}

          It is run with these values:
          {{ agent.parameter_combinations }}

          Propose {{ vars.count }} more rows that aim at {{ vars.focus }}. Give one a line, with a reason.
