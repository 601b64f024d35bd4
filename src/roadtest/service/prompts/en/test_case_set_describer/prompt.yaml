name: Test Case Set Describer
summary: Describe test case sets
description: Says in prose what a test case set covers, below the description that it already has.
default_model: gpt-5.5
default_variant: Full Description
variants:
  - name: Full Description
    description: Purpose, course, checks and data.
    messages:
      - role: system
        file: full.jinja
      - role: user
        file: input.jinja
  - name: Short Description
    description: Two sentences at most.
    messages:
      - role: system
        file: short.jinja
      - role: user
        file: input.jinja
