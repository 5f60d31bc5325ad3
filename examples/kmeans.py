"""Customers' features from SQL, clustered by k-means in PyTorch, without leaving the GPU.

python examples/kmeans.py --orders 100000000
"""

import argparse
import importlib
from typing import Any

import numpy
from numpy.typing import NDArray
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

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


def cluster(features: DataFrame, start: Centres, steps: int) -> Centres:
    """Lloyd's algorithm. The points stay on the GPUs, and a step runs no Spark job."""

    def on_each_gpu(batches: list[Any], member: Any) -> Centres:
        torch = importlib.import_module("torch")
        centres = torch.tensor(start, device=member.device)
        parts = [torch.from_dlpack(batch["point"]) for batch in batches]
        for _ in range(steps):
            sums, sizes = torch.zeros_like(centres), torch.zeros_like(centres[:, :1])
            for points in parts:
                nearest = ((centres**2).sum(1) - 2 * points @ centres.T).argmin(1)
                members = torch.nn.functional.one_hot(nearest, len(centres)).T.to(points.dtype)
                sums += members @ points
                sizes += members.sum(1, keepdim=True)
            torch.distributed.all_reduce(sums)
            torch.distributed.all_reduce(sizes)
            centres = torch.where(sizes > 0, sums / sizes, centres)
        return numpy.asarray(centres.cpu())

    return ferro.gpu_group(features.select(F.array(FEATURES).alias("point")), on_each_gpu)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--orders", type=int, default=100_000_000)
    parser.add_argument("--clusters", type=int, default=4)
    parser.add_argument("--steps", type=int, default=10)
    options = parser.parse_args()
    if min(options.orders, options.clusters) < 1:
        parser.error("--orders and --clusters must be positive")

    spark = ferro.enable(SparkSession.builder).getOrCreate()
    features = customer_features(random_orders(spark, options.orders)).cache()
    centres = cluster(features, first_centres(features, options.clusters), options.steps)
    print(FEATURES, centres.round(3), sep="\n")


if __name__ == "__main__":
    main()
