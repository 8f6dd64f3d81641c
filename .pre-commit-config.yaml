# The hooks run the pinned tools in .venv, so they agree with CI.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and import order
        entry: make lint
        language: system
        types: [python]
        pass_filenames: false
