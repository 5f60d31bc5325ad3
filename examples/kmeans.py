"""Customers' features from SQL, clustered by k-means in PyTorch, without leaving the GPU.

python examples/kmeans.py --orders 100000000
"""

import argparse
import importlib
from typing import Any

import numpy
from numpy.typing import NDArray
from pyspark.sql import DataFrame, SparkSession

import ferro

Centres = NDArray[numpy.float64]

FEATURES = ["spend", "basket", "returns"]
FEATURES_SQL = """
    SELECT customer, ln(avg(price)) AS spend, avg(items) / 4 AS basket,
           avg(int(returned)) * 4 AS returns
    FROM {orders} GROUP BY customer"""


def random_orders(spark: SparkSession, count: int) -> DataFrame:
    """Each customer has 50 orders, and one of four habits."""
    return spark.range(count).selectExpr(
        "id div 50 AS customer",
        "pow(3, id div 50 % 4) * (10 + pmod(xxhash64(id, 1), 20)) AS price",
        "1 + pmod(xxhash64(id, 2), 3 + id div 50 % 2 * 12) AS items",
        "pmod(xxhash64(id, 3), 100) < IF(id div 50 % 4 = 3, 40, 5) AS returned",
    )


def customer_features(orders: DataFrame) -> DataFrame:
    return orders.sparkSession.sql(FEATURES_SQL, orders=orders)


def first_centres(features: DataFrame, k: int) -> Centres:
    """Of the first thousand customers, each next centre is the farthest from those before it."""
    first = features.orderBy("customer").limit(1000).select(FEATURES)
    sample: Centres = numpy.array(first.collect())
    centres = sample[:1]
    while len(centres) < k:
        distances = ((sample[:, None] - centres) ** 2).sum(axis=2).min(axis=1)
        centres = numpy.vstack([centres, sample[distances.argmax()]])
    return centres


def moved_centres(features: DataFrame, centres: Centres, library: str = "torch") -> Centres:
    """One step of Lloyd's algorithm. `library` may also be `numpy`, for the host device."""

    def sums_by_cluster(batch: dict[str, Any]) -> dict[str, Any]:
        xp = importlib.import_module(library)
        points = xp.stack([xp.from_dlpack(batch[name]) for name in FEATURES], 1)
        means = xp.asarray(centres, device=points.device)
        clusters = xp.arange(len(centres), device=points.device)
        nearest = ((means**2).sum(1) - 2 * points @ means.T).argmin(1)
        members = xp.asarray(nearest == clusters[:, None], dtype=points.dtype)
        sums = dict(zip(FEATURES, (members @ points).T, strict=True))
        return {"cluster": clusters, "size": members.sum(1), **sums}

    totals = ["size", *FEATURES]
    schema = ", ".join(["cluster long", *(f"{name} double" for name in totals)])
    sums = ferro.map_in_gpu(features.select(FEATURES), sums_by_cluster, schema)
    moved = centres.copy()
    for cluster, size, *total in sums.groupBy("cluster").sum(*totals).collect():
        if size:
            moved[cluster] = numpy.array(total) / size
    return moved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--orders", type=int, default=100_000_000)
    parser.add_argument("--clusters", type=int, default=4)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--library", choices=["torch", "numpy"], default="torch")
    options = parser.parse_args()
    if min(options.orders, options.clusters) < 1:
        parser.error("--orders and --clusters must be positive")

    spark = ferro.enable(SparkSession.builder).getOrCreate()
    # Spark does not coalesce a plan that it caches, and each partition is a turn with Python.
    orders = random_orders(spark, options.orders)
    features = customer_features(orders).repartition(2, "customer").cache()
    centres = first_centres(features, options.clusters)
    for _ in range(options.steps):
        centres = moved_centres(features, centres, options.library)
    print(FEATURES, centres.round(3), sep="\n")


if __name__ == "__main__":
    main()
