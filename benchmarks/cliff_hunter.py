"""Times random queries over large, skewed tables, and prints those that suit Ferro least."""

import argparse
import itertools
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from pyspark.sql import SparkSession

from benchmarks.skewed_tables import skewed_tables
from differential.queries import Queries, Select
from testkit import outcome, session
from testkit.outcome import Answer

WARM_UPS = 3


@dataclass(frozen=True)
class Query:
    number: int
    sql: str
    is_exact: bool  # if not, only the counts of rows are compared

    @staticmethod
    def of(number: int, select: Select) -> "Query":
        has_floats = {"float", "double"} & set(select.columns.values())
        sql = f"SELECT count(*), sum(hash(*)) FROM ({select.node})"
        return Query(number, sql, not select.approximate and not has_floats)


@dataclass(frozen=True)
class Race:
    query: Query
    spark: float
    ferro: float
    remark: str

    @property
    def speed(self) -> float:
        return self.spark / self.ferro

    def __str__(self) -> str:
        times = f"Spark {self.spark:.2f} s, Ferro {self.ferro:.2f} s"
        return (
            f"-- {self.query.number}, {self.speed:.2f}x: {times}. {self.remark}\n{self.query.sql};"
        )


def draw(spark: SparkSession, seed: int, rows: int, folder: Path) -> Iterator[Query]:
    """Writes the tables. A seed's queries are the same for any number of rows."""
    random = Random(seed)
    tables = skewed_tables(random, rows)
    for table in tables:
        session.create_table(spark, table.shape.name, table.sql, folder)
    queries = Queries(random, [table.shape for table in tables], ansi=False)
    return (Query.of(number, queries.next()) for number in itertools.count())


def run(
    spark: SparkSession, query: Query, engine: session.Settings, patience: float
) -> outcome.Outcome:
    alarm = threading.Timer(patience, spark.sparkContext.cancelAllJobs)
    alarm.start()
    try:
        return outcome.run(spark, query.sql, engine)
    finally:
        alarm.cancel()
        executors = spark._jsc.sc().statusTracker().getExecutorInfos
        while any(executor.numRunningTasks() for executor in executors()):
            time.sleep(0.01)


def slow_on_spark(
    spark: SparkSession, queries: Iterator[Query], least: float, patience: float
) -> Iterator[tuple[Query, Answer]]:
    """Those that Spark answers, in at least so many seconds."""
    for query in queries:
        got = run(spark, query, outcome.SPARK, patience)
        what = f"takes {got.seconds:.2f} s" if isinstance(got, Answer) else f"gives {got}"
        print(f"-- {query.number}: Spark {what.splitlines()[0][:100]}", file=sys.stderr, flush=True)
        if isinstance(got, Answer) and got.seconds >= least:
            yield query, got


def race(spark: SparkSession, query: Query, expected: Answer, patience: float) -> Race:
    got = run(spark, query, outcome.DEFAULTS, patience)
    if not isinstance(got, Answer):
        return Race(query, expected.seconds, patience, f"FAILED: {str(got)[:200]}")
    compared = 2 if query.is_exact else 1
    agrees = got.rows[0][:compared] == expected.rows[0][:compared]
    return Race(query, expected.seconds, got.seconds, "" if agrees else "DIFFERS")


def report(races: list[Race]) -> int:
    races.sort(key=lambda it: (not it.remark, it.speed))
    print("", *races[:10], sep="\n\n")
    speeds = [it.speed for it in races]
    mean = statistics.geometric_mean(speeds)
    print(f"\n{len(races)} queries: geometric mean {mean:.2f}x, worst {min(speeds):.2f}x")
    return 1 if races[0].remark else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cliff_hunter", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0)
    add("--rows", type=int, default=20_000_000, help="of the largest table")
    add("--queries", type=int, default=200, help="how many to time on both engines")
    add("--least", type=float, default=1.0, help="skip a query that takes Spark fewer seconds")
    add("--patience", type=float, default=10.0, help="skip one that takes it more")
    add("--only", type=int, nargs="+", metavar="NUMBER", help="try no other queries")
    add("--memory", default="32g")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    base = {"spark.driver.memory": args.memory, "spark.sql.ansi.enabled": "false"}
    spark = session.start({**base, **session.plugin(), **dict(args.conf)})
    print(f"Ferro runs on: {session.device(spark)}", flush=True)
    with tempfile.TemporaryDirectory(prefix="ferro-hunter-") as folder:
        queries = draw(spark, args.seed, args.rows, Path(folder))
        if args.only:
            first = itertools.islice(queries, max(args.only) + 1)
            queries = (query for query in first if query.number in args.only)
        slow = slow_on_spark(spark, queries, args.least, args.patience)
        chosen = list(itertools.islice(slow, args.queries))
        for query, _ in chosen[:WARM_UPS]:
            run(spark, query, outcome.DEFAULTS, args.patience)
        races = [race(spark, query, answer, 2 * args.patience) for query, answer in chosen]
    spark.stop()
    if not races:
        sys.exit("No query took Spark long enough: raise --rows or lower --least.")
    return report(races)


if __name__ == "__main__":
    sys.exit(main())
