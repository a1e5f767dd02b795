# What make test-spark runs.
channels: [conda-forge]
dependencies:
  - python=3.13
  - pyspark=4.1
  - openjdk=21
