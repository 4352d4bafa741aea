channels: [conda-forge]
dependencies:
  - clang=22
  - clang-tools=22
  - buildifier=8.5.1
  - buf=1.66.0
  - mypy=2.3.0
  - ruff=0.16.9
  - shellcheck=0.11.0
