# Builds the Python driver, and has the libraries that its tests and benchmarks use.
channels: [conda-forge]
dependencies:
  - python=3.13
  - nanobind=2.12.0
  - pytest=9.1.1
  - sqlalchemy=2.1.4
  - alembic=1.18.4
  - greenlet
  - pandas=3.0.6
  - polars=1.44.2
  - pyarrow-core=25.0.0
  - python-duckdb=1.5.1
  - psycopg=3.2.3
  - psycopg-c=3.2.3
  - asyncpg=0.31.0
  - gunicorn=25.3.0
  - pyyaml
  - selenium=4.51.0
  - wheel=0.48.0
