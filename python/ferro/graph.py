"""Algorithms on a DataFrame of edges, as rounds of joins. docs/graph.md is the manual."""

import sys
from collections.abc import Callable
from itertools import count

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ferro.errors import FerroError

__all__ = ["components", "pagerank"]

Progress = Callable[[str], object] | None


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def components(
    edges: DataFrame, src: str = "src", dst: str = "dst", progress: Progress = _to_stderr
) -> DataFrame:
    """Each `vertex` with the least one that it is connected to, either way, as its `component`.

    In each round, every vertex joins the one with the least hash among itself and its neighbours,
    and each such group goes on as one vertex. So even a chain shrinks by a constant factor.
    The result is cached.
    """
    # A round reads its links three times, and their plan would grow as fast.
    with _Rounds(checkpoint_every=3) as rounds:
        links, merges = _both_ways(rounds.keep(_links(edges, src, dst))), []
        for number in count(1):
            rank = F.xxhash64("dst", F.lit(number))
            own = F.xxhash64("src", F.lit(number))
            best = links.groupBy("src").agg(F.min_by("dst", rank).alias("dst"))
            group = F.when(rank < own, F.col("dst")).otherwise(F.col("src")).alias("group")
            merges.append(rounds.keep(best.select(F.col("src").alias("vertex"), group), number))
            between = _renamed(_renamed(links, "src", merges[-1]), "dst", merges[-1])
            links = rounds.keep(between.where("src != dst").distinct(), number)
            left = links.count() // 2
            if progress:
                progress(f"components: round {number} leaves {left:,} edges")
            if left == 0:
                break
        groups = merges.pop()
        for number, earlier in enumerate(reversed(merges), 1):
            later = groups.toDF("group", "final")
            final = F.coalesce("final", "group").alias("group")
            groups = earlier.join(later, "group", "left").select("vertex", final)
            groups = rounds.keep(groups, number)
        least = groups.groupBy("group").agg(F.min("vertex").alias("component"))
        return _result(groups.join(least, "group").select("vertex", "component"))


def pagerank(
    edges: DataFrame,
    src: str = "src",
    dst: str = "dst",
    weight: str | None = None,
    damping: float = 0.85,
    tolerance: float = 1e-6,
    max_rounds: int = 100,
    progress: Progress = _to_stderr,
) -> DataFrame:
    """Each `vertex` with its `rank`, as NetworkX gives it for a `MultiDiGraph`.

    It stops once a round moves the ranks by less than `tolerance` on average, and raises
    `FerroError` if none of `max_rounds` does. The result is cached.
    """
    if not 0 <= damping <= 1:
        raise ValueError(f"damping must be from 0 to 1, not {damping}")
    with _Rounds(checkpoint_every=8) as rounds:
        links = rounds.keep(_links(edges, src, dst, F.col(weight) if weight else F.lit(1)))
        if links.where("NOT coalesce(weight >= 0 AND weight < double('inf'), false)").count():
            raise ValueError(f"{weight} holds a weight that is null, negative or not finite")
        ends = links.select("src", "weight").union(links.selectExpr("dst", "0D"))
        totals = rounds.keep(ends.groupBy("src").agg(F.sum("weight").alias("total")))
        vertices = max(totals.count(), 1)
        # Each vertex also passes its old rank to itself, so that a round reads the ranks only once.
        shares = links.where("weight > 0").join(totals, "src")
        shares = shares.selectExpr(
            "src", "dst", "weight / total AS share", "boolean(NULL) AS is_end"
        )
        shares = rounds.keep(shares.union(totals.selectExpr("src", "src", "0D", "total = 0")))

        ranks = totals.select("src", F.lit(1 / vertices).alias("rank"))
        stranded = totals.where("total = 0").count() / vertices
        for number in range(1, max_rounds + 1):
            everyones = (damping * stranded + 1 - damping) / vertices
            moved = shares.join(ranks.select("src", "rank"), "src").groupBy("dst")
            before, ranks = (
                ranks,
                moved.agg(
                    (F.expr("sum(rank * share)") * damping + everyones).alias("rank"),
                    F.expr("max(IF(is_end IS NULL, NULL, rank)) AS old"),
                    F.expr("max(is_end) AS is_end"),
                ),
            )
            ranks = rounds.keep(ranks.withColumnRenamed("dst", "src"), number)
            sums = "sum(abs(rank - old))", "sum(IF(is_end, rank, 0))"
            change, stranded = (total or 0.0 for total in ranks.selectExpr(*sums).collect()[0])
            before.unpersist()
            if progress:
                progress(f"pagerank: round {number} moves a rank by {change / vertices:.1e}")
            if change < vertices * tolerance:
                return _result(ranks.selectExpr("src AS vertex", "rank"))
    raise FerroError(f"PageRank has not settled in {max_rounds} rounds. Raise max_rounds.")


class _Rounds:
    """Keeps intermediate results until the end of a `with`."""

    def __init__(self, checkpoint_every: int) -> None:
        self._checkpoint_every = checkpoint_every
        self._cached: list[DataFrame] = []

    def __enter__(self) -> "_Rounds":
        return self

    def __exit__(self, *error: object) -> None:
        for frame in reversed(self._cached):
            frame.unpersist()

    def keep(self, frame: DataFrame, number: int = 1) -> DataFrame:
        """A cache stays on the device but keeps its whole plan, which only a checkpoint cuts."""
        if number % self._checkpoint_every == 0:
            rows = frame.localCheckpoint()
            # Without the estimate of its size, which each join multiplies.
            spark = frame.sparkSession
            plan = rows._jdf.queryExecution().toRdd()
            jdf = spark._jsparkSession.internalCreateDataFrame(plan, rows._jdf.schema(), False)
            return DataFrame(jdf, spark)
        if not frame.storageLevel.useMemory and not frame.storageLevel.useDisk:
            self._cached.append(frame.cache())
        return frame


def _links(edges: DataFrame, src: str, dst: str, *weight: Column) -> DataFrame:
    """Both ends get one type, and an edge that lacks either is none."""
    first, second = F.col(src), F.col(dst)
    ends = F.coalesce(first, second).alias("src"), F.coalesce(second, first).alias("dst")
    whole = edges.where(first.isNotNull() & second.isNotNull())
    return whole.select(*ends, *(column.cast("double").alias("weight") for column in weight))


def _both_ways(links: DataFrame) -> DataFrame:
    return links.union(links.select("dst", "src"))


def _renamed(links: DataFrame, end: str, groups: DataFrame) -> DataFrame:
    joined = links.join(groups.toDF(end, "group"), end)
    return joined.select(
        [F.col("group" if name == end else name).alias(name) for name in links.columns]
    )


def _result(frame: DataFrame) -> DataFrame:
    """It is computed while what it comes from is still at hand."""
    frame.cache().count()
    return frame
