# Copy to .github/workflows/. It replays the recordings that you committed, so it needs no key and
# costs nothing. Record with `roadtest run --record` after a change to a prompt or a test.
name: roadtest

on: [push, pull_request]

permissions:
  contents: read
  checks: write

jobs:
  replay:
    runs-on: ubuntu-latest # has Chrome, which UI tests use
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Your agent's packages, and roadtest as `roadtest @ git+URL`.
      - run: pip install -r requirements.txt
      - run: roadtest run --replay --junit results/junit.xml
      - if: ${{ !cancelled() }}
        run: cat results/*.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: mikepenz/action-junit-report@v5
        with:
          report_paths: results/junit.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: roadtest-results
          path: results/
