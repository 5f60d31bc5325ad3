"""What runs on the cluster."""

import time

from pyspark.sql import SparkSession

from testkit import outcome, session

TEXTS = "SELECT id, repeat(md5(string(id)), 4) AS text FROM range(0, 600000, 1, 4)"
JOINED = f"({TEXTS}) a JOIN range(0, 999999, 3, 4) USING (id)"
QUERIES = [
    f"SELECT id % 1000, max(text) FROM (SELECT /*+ REPARTITION(2) */ * FROM ({TEXTS})) GROUP BY 1",
    f"SELECT /*+ BROADCAST(a) */ sum(hash(text)) FROM {JOINED}",
    f"SELECT /*+ MERGE(a) */ sum(hash(text)) FROM {JOINED}",
]


def executors(spark: SparkSession) -> int:
    tracker = session.jvm(spark).SparkSession.active().sparkContext().statusTracker()
    return len(tracker.getExecutorInfos()) - 1  # The driver is among them.


def run_queries(spark: SparkSession, shuffle: str) -> list[str]:
    """Gives what went wrong. Dynamic allocation has all executors leave between two actions."""
    faults, deadline = [], time.monotonic() + 300
    for sql in QUERIES:
        got = outcome.run(spark, sql, outcome.STRICT)
        faults.append(outcome.difference(outcome.run(spark, sql, outcome.SPARK), got))
        if sql == QUERIES[1] and isinstance(got, outcome.Answer):
            while executors(spark) > 0 and time.monotonic() < deadline:
                time.sleep(0.5)
            faults.append("no executor left" if executors(spark) > 0 else None)
            again = got.frame and [list(row) for row in got.frame.collect()]
            faults.append(None if again == got.rows else "a second action differs")
    is_resident = "Resident" in str(spark.conf.get("spark.shuffle.manager", ""))
    faults.append(
        None if is_resident == (shuffle == "resident") else f"the shuffle is not {shuffle}"
    )
    return [fault for fault in faults if fault]
