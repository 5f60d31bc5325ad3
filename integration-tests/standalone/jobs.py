"""What runs on the cluster."""

import time

from pyspark.sql import SparkSession

from testkit import outcome, session
from testkit.process import spark_process

ENCRYPTED = {"spark.network.crypto.enabled": "true", "spark.io.encryption.enabled": "true"}
DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.initialExecutors": "2",
    "spark.dynamicAllocation.executorIdleTimeout": "5s",
    "spark.dynamicAllocation.shuffleTracking.timeout": "5s",
}
SETUPS = {"resident": DYNAMIC | ENCRYPTED, "files": DYNAMIC | {"spark.ferro.shuffle": "files"}}
SECRET = {"spark.authenticate": "true", "spark.authenticate.secret": "only for this test"}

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


def run_setups(cluster: session.Settings) -> int:
    """An application for each of the `SETUPS`. Gives an exit status."""
    common = {**session.TINY_DATA, **session.plugin(), **SECRET, **cluster}
    common["spark.scheduler.minRegisteredResourcesRatio"] = "1"
    faults = []
    for shuffle, settings in SETUPS.items():
        with spark_process(common | settings) as process:
            found = process.call(run_queries, shuffle)
        print(f"{shuffle}: {'; '.join(found) or 'right'}", flush=True)
        faults += found
    return 1 if faults else 0
