"""Times random queries over large, skewed tables, and prints those that suit Ferro least."""

import argparse
import math
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from random import Random

from benchmarks.skewed_tables import SIZES, skewed_tables
from benchmarks.timed_engine import TimedEngine
from differential.queries import Queries, Select
from testkit import session
from testkit.outcome import Answer

WARM_UPS = 3
# To pick the next size: what any query takes, and how far past the least time to aim.
FIXED_SECONDS = 0.1
AIM = 1.1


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
class Baseline:
    query: Query
    size: int
    answer: Answer


@dataclass(frozen=True)
class Race:
    spark: Baseline
    ferro: float
    remark: str

    @property
    def speed(self) -> float:
        return self.spark.answer.seconds / self.ferro

    @property
    def headline(self) -> str:
        query, share = self.spark.query, 2 ** (SIZES - 1 - self.spark.size)
        times = f"Spark {self.spark.answer.seconds:.2f} s, Ferro {self.ferro:.2f} s"
        head = f"{self.speed:.2f}x: query {query.number} on 1/{share} of the rows, {times}"
        return f"-- {head}. {self.remark}"

    def __str__(self) -> str:
        return f"{self.headline}\n{self.spark.query.sql};"


def baseline(spark: TimedEngine, query: Query, least: float, patience: float) -> Baseline | None:
    """The query at a size at which Spark needs so many seconds, if there is one."""
    size = 0
    while size < SIZES and isinstance(got := spark.run(query.sql, size, patience), Answer):
        if got.seconds >= least:
            return Baseline(query, size, got)
        size += math.ceil(math.log2(AIM * least / max(got.seconds - FIXED_SECONDS, 0.01)))
    return None


def race(ferro: TimedEngine, spark: Baseline, patience: float) -> Race:
    patience += spark.answer.seconds
    got = ferro.run(spark.query.sql, spark.size, patience)
    if not isinstance(got, Answer):
        return Race(spark, patience, f"FAILED: {str(got)[:200]}")
    compared = 2 if spark.query.is_exact else 1
    agrees = got.rows[0][:compared] == spark.answer.rows[0][:compared]
    return Race(spark, got.seconds, "" if agrees else "DIFFERS")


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
    add("--least", type=float, default=1.0, help="the seconds that a query must take Spark")
    add("--patience", type=float, default=10.0, help="skip one that takes it more")
    add("--minutes", type=float, default=math.inf, help="report what it has by then")
    add("--memory", default="32g")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    random, count = Random(args.seed), WARM_UPS + args.queries
    tables = skewed_tables(random, args.rows)
    drawn = Queries(random, [table.shape for table in tables], ansi=False)
    queries = (Query.of(number, drawn.next()) for number in range(10 * count))
    base = {"spark.driver.memory": args.memory, "spark.sql.ansi.enabled": "false"}
    settings = {**base, **session.plugin(), "spark.ferro.fileCache": "false", **dict(args.conf)}
    races, deadline = [], time.monotonic() + 60 * args.minutes
    with (
        tempfile.TemporaryDirectory(prefix="ferro-hunter-") as folder,
        TimedEngine(settings, tables, Path(folder), has_spare=False) as ferro,
        TimedEngine(base, tables, Path(folder), has_spare=True) as spark,
    ):
        in_time = takewhile(lambda _: time.monotonic() < deadline, queries)
        found = (baseline(spark, query, args.least, args.patience) for query in in_time)
        raced = (race(ferro, each, args.patience) for each in filter(None, found))
        for each in islice(raced, WARM_UPS, count):
            print(each if each.remark or each.speed < 1 else each.headline, file=sys.stderr)
            races.append(each)
    if not races:
        sys.exit("No query took Spark long enough: raise --rows or lower --least.")
    return report(races)


if __name__ == "__main__":
    sys.exit(main())
