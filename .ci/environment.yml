# The programs that .ci/run needs besides Go.
channels: [conda-forge]
dependencies:
  - duckdb-cli=1.5
  - ruff
  - mypy
  # What mypy reads the types of.
  - python=3.13
  - python-duckdb=1.5
  - pandas-stubs
  - matplotlib-base
