"""Times random queries over large, skewed tables, and prints those that suit Ferro least."""

import argparse
import statistics
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

from pyspark.sql import SparkSession

from benchmarks.skewed_tables import skewed_tables
from differential.queries import Queries, Select
from testkit import outcome, session
from testkit.outcome import Answer


@dataclass(frozen=True)
class Race:
    sql: str
    spark: float
    ferro: float
    remark: str

    @property
    def speed(self) -> float:
        return self.spark / self.ferro

    def __str__(self) -> str:
        times = f"Spark {self.spark:.2f} s, Ferro {self.ferro:.2f} s"
        return f"-- {self.speed:.2f}x: {times}. {self.remark}\n{self.sql};"


def timed(
    spark: SparkSession, sql: str, engine: session.Settings, patience: float
) -> tuple[outcome.Outcome, float]:
    alarm = threading.Timer(patience, spark.sparkContext.cancelAllJobs)
    alarm.start()
    started = time.perf_counter()
    try:
        return outcome.run(spark, sql, engine), time.perf_counter() - started
    finally:
        alarm.cancel()


def race(spark: SparkSession, select: Select, least: float, patience: float) -> Race | None:
    """None unless Spark answers, and takes at least so many seconds."""
    sql = f"SELECT count(*), sum(hash(*)) FROM ({select.node})"
    expected, seconds = timed(spark, sql, outcome.SPARK, patience)
    if not isinstance(expected, Answer) or seconds < least:
        reason = "is too quick" if isinstance(expected, Answer) else f"gives {expected}"
        print(f"-- Skipped after {seconds:.2f} s: Spark {reason[:100]!r}", file=sys.stderr)
        return None
    got, ferro_seconds = timed(spark, sql, outcome.DEFAULTS, 2 * patience)
    if not isinstance(got, Answer):
        remark = f"FAILED: {str(got)[:200]}"
    else:
        is_exact = not select.approximate and not {"float", "double"} & set(select.columns.values())
        compared = 2 if is_exact else 1
        remark = "" if got.rows[0][:compared] == expected.rows[0][:compared] else "DIFFERS"
    return Race(sql, seconds, ferro_seconds, remark)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cliff_hunter", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0)
    add("--rows", type=int, default=20_000_000, help="of the largest table")
    add("--queries", type=int, default=200, help="how many to time on both engines")
    add("--least", type=float, default=1.0, help="skip a query that takes Spark fewer seconds")
    add("--patience", type=float, default=10.0, help="skip one that takes it more")
    add("--seconds", type=float, default=3600.0, help="start no query after this long")
    add("--memory", default="32g")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    random = Random(args.seed)
    base = {"spark.driver.memory": args.memory, "spark.sql.ansi.enabled": "false"}
    spark = session.start({**base, **session.plugin(), **dict(args.conf)})
    print(f"Ferro runs on: {session.device(spark)}", flush=True)
    races: list[Race] = []
    with tempfile.TemporaryDirectory(prefix="ferro-hunter-") as folder:
        tables = skewed_tables(random, args.rows)
        for table in tables:
            session.create_table(spark, table.shape.name, table.sql, Path(folder))
        queries = Queries(random, [table.shape for table in tables], ansi=False)
        deadline = time.monotonic() + args.seconds
        while len(races) < args.queries and time.monotonic() < deadline:
            if found := race(spark, queries.next(), args.least, args.patience):
                races.append(found)
                print(found, file=sys.stderr, flush=True)
    spark.stop()
    if not races:
        sys.exit("No query took Spark long enough: raise --rows or lower --least.")

    races.sort(key=lambda it: (not it.remark, it.speed))
    print("", *races[:10], sep="\n\n")
    speeds = [it.speed for it in races]
    mean = statistics.geometric_mean(speeds)
    print(f"\n{len(races)} queries: geometric mean {mean:.2f}x, worst {min(speeds):.2f}x")
    return 1 if races[0].remark else 0


if __name__ == "__main__":
    sys.exit(main())
