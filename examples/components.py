"""The weakly connected components of a random graph.

python examples/components.py --edges 100000000
"""

import argparse

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import ferro
from ferro.graph import components


def random_edges(spark: SparkSession, edges: int, vertices: int, islands: int = 100) -> DataFrame:
    """An edge joins two vertices that leave the same remainder when divided by `islands`."""

    def vertex(seed: int) -> str:
        return (
            f"int(pmod(xxhash64(id, {seed}), {vertices // islands}) * {islands} + id % {islands})"
        )

    return spark.range(edges).selectExpr(f"{vertex(1)} AS src", f"{vertex(2)} AS dst")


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
    edges = random_edges(spark, options.edges, options.vertices)
    sizes = components(edges).groupBy("component").count()
    print(f"{sizes.count()} components, of which the largest are:")
    sizes.orderBy(F.desc("count"), "component").show(5)


if __name__ == "__main__":
    main()
