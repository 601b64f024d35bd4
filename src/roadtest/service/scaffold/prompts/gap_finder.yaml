name: Gap Finder
summary: Find gaps in test case sets
description: Notes a missing description and too few test cases, and can ask a model for more.
default_model: gpt-5.5
default_variant: default
variants:
  - name: default
    vars:
      min_cases:
        name: Fewest test cases
        value_type: number
        default_value: 2
      ask_model:
        name: Ask a model for a missing test case
        value_type: boolean
        default_value: false
    messages:
      - role: user
        text: |
          In one sentence, name the most useful test case that this set lacks.

          {{ agent.test_case_set }}

          {{ agent.parameter_combinations }}
