"""Times the tasks of TPC-DS queries that run again, without the file cache and with it."""

import argparse
import os
import time
from pathlib import Path

from pyspark.sql import SparkSession

from benchmarks.answers import Answers, require_same
from testkit import ROOT, session
from tpcds import data, engine, queries

PASSES = {
    "Cold JVM, no cache": "false",
    "Again, no cache": "false",
    "Filling the cache": "true",
    "Again, with the cache": "true",
}


def task_seconds(spark: SparkSession) -> float:
    context = spark._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    return float(context.statusStore().executorSummary("driver").totalDuration()) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.file_cache", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the tables that `python -m tpcds` made")
    add("--queries", default="fifth")
    add("--memory", default="32g")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    texts = queries.load(ROOT / ".tools/tpcds/queries", queries.select(args.queries))
    settings = {
        "spark.master": f"local[{len(os.sched_getaffinity(0))}]",
        "spark.driver.memory": args.memory,
        "spark.ferro.strict": "true",
        "spark.ui.liveUpdate.period": "0",
    }
    spark = session.start({**settings, **session.plugin(), **dict(args.conf)})
    engine.register(spark, data.tables(args.data))
    print(f"Ferro runs on: {session.device(spark)}")
    first: Answers = {}
    for title, caches in PASSES.items():
        spark.conf.set("spark.ferro.fileCache", caches)
        started, before = time.perf_counter(), task_seconds(spark)
        require_same(
            title, {name: engine.run_query(spark, sql) for name, sql in texts.items()}, first
        )
        seconds, tasks = time.perf_counter() - started, task_seconds(spark) - before
        print(f"| {title} | {seconds:.1f} s | {tasks:.1f} s in tasks |", flush=True)
    spark.stop()


if __name__ == "__main__":
    main()
