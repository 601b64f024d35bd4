name: Test Case Set Reviewer
summary: Review test case sets
description: Looks for gaps, unclear steps and missing checks, and writes its findings into the review comment.
default_model: gpt-5.5
default_variant: Full Review
variants:
  - name: Full Review
    description: Every finding, by weight, each with a fix.
    vars: &vars
      glossary:
        name: Glossary
        description: Terms of your domain, one a line, that the steps should keep to.
        value_type: text
    messages:
      - role: system
        file: full.jinja
      - role: user
        file: input.jinja
  - name: Quick Review
    description: The three findings that matter most.
    vars: *vars
    messages:
      - role: system
        file: quick.jinja
      - role: user
        file: input.jinja
