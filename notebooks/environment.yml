# What make notebooks runs. Add jupyterlab to work on them.
channels: [conda-forge]
dependencies:
  - python=3.13
  - python-duckdb=1.5
  - pandas
  - pyarrow
  - matplotlib-base
  - nbconvert-core
  - ipykernel
