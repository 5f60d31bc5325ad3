"""Cached points, binned into pictures of 900 by 600: their count, and their count by category.

python examples/picture.py --points 100000000 --out .
"""

import argparse
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

import ferro
from ferro.raster import Canvas, picture

CANVAS = Canvas(900, 600, x_range=(-9, 9), y_range=(-6, 6))
CATEGORIES = 5


def random_points(spark: SparkSession, count: int, partitions: int = 1) -> DataFrame:
    """A normal cloud for each category. One task is enough to keep a GPU busy."""

    def uniform(seed: int) -> str:
        return f"(shiftrightunsigned(xxhash64(id, {seed}), 12) + 0.5D) / {2**52}D"

    polar = spark.range(0, count, 1, partitions).selectExpr(
        f"tinyint(id % {CATEGORIES}) AS category",
        f"sqrt(-2 * ln({uniform(1)})) AS radius",
        f"2 * pi() * {uniform(2)} AS angle",
    )
    return polar.selectExpr(
        "float(4.5D * sin(category * 1.2566D) + (0.4D + category / 4) * radius * cos(angle)) AS x",
        "float(2.5D * cos(category * 1.2566D) + (1.1D - category / 8) * radius * sin(angle)) AS y",
        "category",
    )


def draw(points: DataFrame, folder: Path) -> None:
    picture(CANVAS.points(points, "x", "y"), folder / "count.png")
    picture(CANVAS.points(points, "x", "y", by="category"), folder / "categories.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--points", type=int, default=100_000_000)
    parser.add_argument("--out", type=Path, default=Path(), help="the folder for the pictures")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    spark = ferro.enable(SparkSession.builder).getOrCreate()
    draw(random_points(spark, options.points).cache(), options.out)
    print(f"Wrote count.png and categories.png in {options.out}")


if __name__ == "__main__":
    main()
