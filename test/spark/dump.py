"""Usage: dump.py VIEW,VIEW... SCRIPT...

Run each script in Spark with two executors, and write the views' rows beside it as JSON lines.
"""

import json
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

EXECUTORS = 2
AS_JSON = """
    select to_json(struct(*), map(
        'ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSxxx'
    )) as row
"""


def start_cluster() -> SparkSession:
    """Start a cluster whose executors are separate processes, all on loopback."""
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": str(EXECUTORS),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.cores.max": str(EXECUTORS),
    }
    builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]")
    for name, value in settings.items():
        builder = builder.config(name, value)
    return builder.getOrCreate()


def list_active_executors(spark: SparkSession) -> list[str]:
    """Return the ids of the executors that completed a task, via PySpark's private API."""
    summaries = spark._jsc.sc().statusStore().executorList(True)
    executors = [summaries.apply(i) for i in range(summaries.size())]
    return [e.id() for e in executors if e.id() != "driver" and e.completedTasks() > 0]


def dump_views(spark: SparkSession, script: Path, views: list[str]) -> None:
    start_time = time.monotonic()
    for statement in script.read_text(encoding="utf-8").split(";")[:-1]:
        spark.sql(statement)
    print(f"{script}: ran in {time.monotonic() - start_time:.0f} s")
    start_time = time.monotonic()
    rows = [(v, r.row) for v in views for r in spark.sql(f"{AS_JSON} from {v}").collect()]
    print(f"{script}: read {len(views)} views in {time.monotonic() - start_time:.0f} s")
    rows += [("executors", name) for name in list_active_executors(spark)]
    lines = [json.dumps({"view": view, "row": row}) + "\n" for view, row in rows]
    script.with_suffix(".jsonl").write_text("".join(lines))


def main(views: str, *scripts: str) -> None:
    start_time = time.monotonic()
    with start_cluster() as spark:
        print(f"Spark started in {time.monotonic() - start_time:.0f} s")
        for script in scripts:
            dump_views(spark, Path(script), views.split(","))


if __name__ == "__main__":
    main(*sys.argv[1:])
