"""Cached points, binned into pictures of 900 by 600: their count, and their count by category.

python examples/picture.py --points 100000000 --out .
"""

import argparse
from pathlib import Path

import numpy
from numpy.typing import NDArray
from PIL import Image
from pyspark.sql import DataFrame, SparkSession

import ferro

Grid = NDArray[numpy.int64]

WIDTH, HEIGHT = 900, 600
LEFT, TOP, PIXELS_PER_UNIT = -9, 6, 50
COLOURS = numpy.array(
    [[255, 80, 60], [255, 200, 40], [70, 220, 110], [60, 170, 255], [220, 120, 255]]
)


def random_points(spark: SparkSession, count: int, partitions: int = 1) -> DataFrame:
    """A normal cloud for each category. One task is enough to keep a GPU busy."""

    def uniform(seed: int) -> str:
        return f"(shiftrightunsigned(xxhash64(id, {seed}), 12) + 0.5D) / {2**52}D"

    polar = spark.range(0, count, 1, partitions).selectExpr(
        f"tinyint(id % {len(COLOURS)}) AS category",
        f"sqrt(-2 * ln({uniform(1)})) AS radius",
        f"2 * pi() * {uniform(2)} AS angle",
    )
    return polar.selectExpr(
        "float(4.5D * sin(category * 1.2566D) + (0.4D + category / 4) * radius * cos(angle)) AS x",
        "float(2.5D * cos(category * 1.2566D) + (1.1D - category / 8) * radius * sin(angle)) AS y",
        "category",
    )


def bin_counts(points: DataFrame, by_category: bool = False) -> DataFrame:
    """The bins are one dense integer, which Ferro groups without hashing."""
    placed = points.selectExpr(
        f"(double(x) - {LEFT}) * {PIXELS_PER_UNIT} AS across",
        f"({TOP} - double(y)) * {PIXELS_PER_UNIT} AS down",
        "category",
    )
    inside = f"across >= 0 AND across < {WIDTH} AND down >= 0 AND down < {HEIGHT}"
    pixel = f"int(down) * {WIDTH} + int(across)"
    key = f"({pixel}) * {len(COLOURS)} + category" if by_category else pixel
    # The points outside share one bin, which costs less than a filter's copy of all the others.
    return placed.selectExpr(f"IF({inside}, {key}, -1) AS bin").groupBy("bin").count()


def to_grid(counts: DataFrame, by_category: bool = False) -> Grid:
    """Rows, columns and layers, of which there is one or one for each category."""
    table, layers = counts.toArrow(), len(COLOURS) if by_category else 1
    bins = numpy.zeros(HEIGHT * WIDTH * layers + 1, numpy.int64)
    bins[table["bin"].to_numpy()] = table["count"].to_numpy()
    return bins[:-1].reshape(HEIGHT, WIDTH, layers)


def shade(grid: Grid) -> Image.Image:
    """Brightness is the logarithm of the count. Categories mix their colours."""
    total = grid.sum(axis=2, keepdims=True)
    brightness = numpy.log1p(total) / numpy.log1p(max(total.max(), 1))
    colour = grid @ COLOURS / total.clip(1) if grid.shape[2] > 1 else numpy.full(3, 255)
    return Image.fromarray((colour * brightness).round().astype(numpy.uint8))


def draw(points: DataFrame, folder: Path) -> None:
    for name, by_category in [("count.png", False), ("categories.png", True)]:
        shade(to_grid(bin_counts(points, by_category), by_category)).save(folder / name)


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
