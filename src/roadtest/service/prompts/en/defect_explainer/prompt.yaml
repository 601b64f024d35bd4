name: Defect Explainer
summary: Explain failed test cases
description: Says what went wrong in each failed test case, in the comment on the set's execution.
default_model: gpt-5.5
default_variant: Detailed Explanation
variants:
  - name: Detailed Explanation
    description: What happened, the likely cause and the next step.
    vars:
      validate_output:
        name: Check the answer
        description: Has the model hold each claim against the trace before it answers.
        value_type: boolean
        default_value: false
    messages:
      - role: system
        file: detailed.jinja
      - role: user
        file: input.jinja
