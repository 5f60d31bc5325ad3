"""Times random queries over large, skewed tables, and prints those that suit Ferro least."""

import argparse
import math
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from pyspark.sql import SparkSession

from benchmarks.skewed_tables import SIZES, skewed_tables
from differential.queries import Queries, Select
from testkit import outcome, session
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

    def __str__(self) -> str:
        query, share = self.spark.query, 2 ** (SIZES - 1 - self.spark.size)
        times = f"Spark {self.spark.answer.seconds:.2f} s, Ferro {self.ferro:.2f} s"
        head = f"{self.speed:.2f}x: query {query.number} on 1/{share} of the rows, {times}"
        return f"-- {head}. {self.remark}\n{query.sql};"


class Hunt:
    """A seed's tables and queries."""

    def __init__(self, spark: SparkSession, seed: int, rows: int, folder: Path) -> None:
        random = Random(seed)
        tables = skewed_tables(random, rows)
        self._spark = spark
        self._tables = {table.shape.name: table.write(spark, folder) for table in tables}
        self._queries = Queries(random, [table.shape for table in tables], ansi=False)

    def baselines(self, tries: int, least: float, patience: float) -> Iterator[Baseline]:
        """Each query at a size at which Spark needs so many seconds, if there is one."""
        for number in range(tries):
            query, size = Query.of(number, self._queries.next()), 0
            while size < SIZES:
                got = self._run(query, size, outcome.SPARK, patience)
                if not isinstance(got, Answer):
                    break
                if got.seconds >= least:
                    yield Baseline(query, size, got)
                    break
                growth = AIM * least / max(got.seconds - FIXED_SECONDS, 0.01)
                size += math.ceil(math.log2(growth))

    def race(self, baseline: Baseline, patience: float) -> Race:
        got = self._run(baseline.query, baseline.size, outcome.DEFAULTS, patience)
        if not isinstance(got, Answer):
            return Race(baseline, patience, f"FAILED: {str(got)[:200]}")
        compared = 2 if baseline.query.is_exact else 1
        agrees = got.rows[0][:compared] == baseline.answer.rows[0][:compared]
        return Race(baseline, got.seconds, "" if agrees else "DIFFERS")

    def _run(
        self, query: Query, size: int, engine: session.Settings, patience: float
    ) -> outcome.Outcome:
        for name, sizes in self._tables.items():
            sizes[size].createOrReplaceTempView(name)
        alarm = threading.Timer(patience, self._spark.sparkContext.cancelAllJobs)
        alarm.start()
        got = outcome.run(self._spark, query.sql, engine)
        alarm.cancel()
        executors = self._spark._jsc.sc().statusTracker().getExecutorInfos
        while any(executor.numRunningTasks() for executor in executors()):
            time.sleep(0.01)
        what = f"{got.seconds:.2f} s" if isinstance(got, Answer) else repr(str(got)[:100])
        print(f"-- Query {query.number}, size {size}: {what}", file=sys.stderr, flush=True)
        return got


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
    add("--memory", default="32g")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    base = {"spark.driver.memory": args.memory, "spark.sql.ansi.enabled": "false"}
    spark = session.start({**base, **session.plugin(), **dict(args.conf)})
    print(f"Ferro runs on: {session.device(spark)}", flush=True)
    with tempfile.TemporaryDirectory(prefix="ferro-hunter-") as folder:
        hunt = Hunt(spark, args.seed, args.rows, Path(folder))
        count = WARM_UPS + args.queries
        baselines = list(islice(hunt.baselines(10 * count, args.least, args.patience), count))
        races = [hunt.race(baseline, 2 * args.patience) for baseline in baselines][WARM_UPS:]
    spark.stop()
    if not races:
        sys.exit("No query took Spark long enough: raise --rows or lower --least.")
    return report(races)


if __name__ == "__main__":
    sys.exit(main())
