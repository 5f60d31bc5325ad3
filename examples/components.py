"""The weakly connected components of a graph, by repeated joins on its cached edges.

python examples/components.py --edges 100000000
"""

import argparse
from itertools import count

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import ferro

# A cached frame keeps its whole plan, so now and then a checkpoint cuts that short.
ROUNDS_BETWEEN_CHECKPOINTS = 6


def random_edges(spark: SparkSession, edges: int, vertices: int, islands: int = 100) -> DataFrame:
    """An edge joins two vertices that leave the same remainder when divided by `islands`."""

    def vertex(seed: int) -> str:
        return (
            f"int(pmod(xxhash64(id, {seed}), {vertices // islands}) * {islands} + id % {islands})"
        )

    return spark.range(edges).selectExpr(f"{vertex(1)} AS src", f"{vertex(2)} AS dst")


def components(edges: DataFrame) -> DataFrame:
    """Each `vertex` with the least one that it reaches as its `label`. The caller unpersists it.

    After n rounds, a label is the least vertex within n steps.
    """
    both_ways = edges.selectExpr("src AS vertex", "dst AS neighbour").union(
        edges.select("dst", "src")
    )
    links = both_ways.repartition("neighbour").cache()

    def least(offers: DataFrame) -> DataFrame:
        return offers.groupBy("vertex").agg(F.least("vertex", F.min("label")).alias("label"))

    def total(labels: DataFrame) -> object:
        """Labels only ever fall, so their sum changes as long as any of them does."""
        return labels.agg(F.sum(F.col("label").cast("decimal(20)"))).collect()[0][0]

    labels = least(links.withColumnRenamed("neighbour", "label")).cache()
    before = total(labels)
    for rounds in count(2):
        offers = links.join(labels.withColumnRenamed("vertex", "neighbour"), "neighbour")
        is_long = rounds % ROUNDS_BETWEEN_CHECKPOINTS == 0
        old, labels = labels, least(offers).localCheckpoint() if is_long else least(offers).cache()
        after = total(labels)
        old.unpersist()
        if after == before:
            break
        before = after
    links.unpersist()
    return labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edges", type=int, default=100_000_000)
    parser.add_argument("--vertices", type=int, default=2_000_000)
    options = parser.parse_args()
    if not 100 <= options.vertices < 2**31:
        parser.error("--vertices must be at least 100, and fit in 32 bits")

    spark = ferro.enable(SparkSession.builder).getOrCreate()
    # Spark does not coalesce a plan that it caches.
    spark.conf.set("spark.sql.shuffle.partitions", spark.sparkContext.defaultParallelism)
    sizes = (
        components(random_edges(spark, options.edges, options.vertices)).groupBy("label").count()
    )
    print(f"{sizes.count()} components, of which the largest are:")
    sizes.orderBy(F.desc("count"), "label").show(5)


if __name__ == "__main__":
    main()
