# Puts `evenodds compare` in the summary of a pull request's checks. It reads the reports that git
# holds and trains nothing. It needs no write access, so it also works for a fork's pull request.
name: Compare

on:
  pull_request:

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # This checks out the merge of the pull request, whose first parent is the base branch.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install evenodds
        run: python -m pip install --quiet --constraint requirements.txt ".[pipeline]"
      - name: Compare with the base branch
        shell: bash
        run: |
          page="$RUNNER_TEMP/comparison"
          status=0
          evenodds compare "$(git rev-parse --short HEAD^1)" HEAD --fail-on-regression \
            --markdown "$page.md" --html "$page.html" 2> "$page.log" || status=$?
          cat "$page.log" >&2
          if [ -f "$page.md" ]; then
            # A summary cannot show an image from a file, and the figure comes last.
            sed '/^!\[/,$d' "$page.md"
            echo "The artifact comparison of this run has the reliability curves."
          else
            printf '# The reports could not be compared\n\n'
            sed 's/^/    /' "$page.log"
          fi >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: comparison
          path: ${{ runner.temp }}/comparison.html
          if-no-files-found: ignore
