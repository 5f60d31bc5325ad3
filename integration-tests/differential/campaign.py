"""Many trials from one seed, and their tally."""

import math
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from pyspark.sql import SparkSession

from differential.queries import Queries
from differential.tables import random_tables
from differential.trial import Bench, Trial, Verdict

QUERIES_PER_ROUND = 50  # a round has its own tables and settings, and runs on one thread


def trials(seed: int, round_number: int) -> Iterator[Trial]:
    random = Random(f"{seed}:{round_number}")
    ansi = (seed + round_number) % 2 == 0
    settings = {
        "spark.sql.ansi.enabled": str(ansi).lower(),
        "spark.sql.adaptive.enabled": random.choice(["true", "false"]),
        "spark.sql.shuffle.partitions": random.choice(["1", "2", "3"]),
        "spark.sql.autoBroadcastJoinThreshold": random.choice(["10m", "10m", "-1"]),
        "spark.sql.session.timeZone": random.choice(
            ["UTC", "UTC", "America/Los_Angeles", "Asia/Kolkata"]
        ),
    }
    if random.random() < 0.6:  # left to itself, Ferro runs such small stages as one task
        settings["spark.sql.files.minPartitionNum"] = "2"
        settings["spark.sql.adaptive.coalescePartitions.enabled"] = random.choice(["true", "false"])
    tables = random_tables(random)
    queries = Queries(random, tables, ansi)
    while True:
        yield Trial(settings, tables, queries.next())


@dataclass
class Campaign:
    seed: int
    queries: int
    threads: int = 1
    seconds: float = math.inf
    max_failures: int = 10
    shrink_attempts: int = 150

    agreed: int = 0
    raised: int = 0  # of those that agreed
    in_ferro: int = 0  # likewise
    rejected: int = 0
    failures: list[str] = field(default_factory=list)
    fallbacks: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._deadline = time.monotonic() + self.seconds

    def run(self, spark: SparkSession) -> None:
        rounds = range(math.ceil(self.queries / QUERIES_PER_ROUND))
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                for _ in pool.map(lambda number: self._round(spark, number), rounds):
                    if not self._is_over():
                        print(self, flush=True)
            finally:
                self._deadline = 0  # after an interrupt or a crash, stops the other threads

    def __str__(self) -> str:
        return (
            f"seed {self.seed}: {self.agreed} agree ({self.in_ferro} wholly in Ferro, {self.raised}"
            f" on an error), {len(self.failures)} differ, {self.rejected} rejected by Spark"
        )

    def _is_over(self) -> bool:
        return len(self.failures) >= self.max_failures or time.monotonic() > self._deadline

    def _round(self, spark: SparkSession, round_number: int) -> None:
        first = round_number * QUERIES_PER_ROUND
        numbers = range(first, min(first + QUERIES_PER_ROUND, self.queries))
        with tempfile.TemporaryDirectory(prefix="ferro-differential-") as folder:
            bench = Bench(spark, Path(folder))
            for number, trial in zip(numbers, trials(self.seed, round_number), strict=False):
                if self._is_over():
                    return
                title = f"-- Seed {self.seed}, query {number}"
                try:
                    self._try(bench, trial, title)
                except Exception:
                    print(f"{title} was running at a crash.\n{trial.trimmed().case()}", flush=True)
                    raise

    def _try(self, bench: Bench, trial: Trial, title: str) -> None:
        verdict = bench.run(trial)
        if verdict and verdict.difference:
            trial, verdict = bench.shrink(trial, verdict, self.shrink_attempts)
            comment = re.sub(r"(?m)^", "-- ", str(verdict.difference)[:2000])
            report = f"{title}\n{comment}\n{trial.case(verdict.error)}\n"
            print(f"\n{report}", flush=True)
            self.failures.append(report)
        else:
            with self._lock:
                self._count(verdict)

    def _count(self, verdict: Verdict | None) -> None:
        if verdict is None:
            self.rejected += 1
            return
        self.agreed += 1
        self.raised += verdict.error is not None
        if verdict.fallback:
            self.fallbacks[verdict.fallback[:200]] += 1
        else:
            self.in_ferro += 1
