"""The views of the lake in $TOKENLAKE_DIR, as pandas data frames."""

import functools
import os
import subprocess
from pathlib import Path

import duckdb
import pandas as pd

LAKE_DIRECTORY = Path(os.environ.get("TOKENLAKE_DIR") or "~/.local/share/tokenlake").expanduser()


@functools.cache
def get_connection() -> duckdb.DuckDBPyConnection:
    """Return a DuckDB connection with every view, and with the user's prices and settings."""
    script = subprocess.check_output(["report", "sql", "--init", "--lake", LAKE_DIRECTORY])
    return duckdb.connect().execute(script.decode())


def run_query(sql: str) -> pd.DataFrame:
    """Return a query's rows, indexed by the first column."""
    rows = get_connection().sql(sql).df()
    return rows.set_index(rows.columns[0])
