"""From the rows that cover each pixel to an array."""

from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ferro.raster.glyphs import Axis

if TYPE_CHECKING:
    from xarray import DataArray

MOST_VALUES = 1 << 30

# Each one's SQL, and what an empty pixel holds, in Datashader's type.
REDUCTIONS: dict[str, tuple[str, numpy.generic]] = {
    "count": (f"least(count(*), {2**32 - 1})", numpy.uint32(0)),
    "any": ("count(*) > 0", numpy.False_),
    **{name: (f"{name}(value)", numpy.float64("nan")) for name in ("sum", "mean", "min", "max")},
}


def per_pixel(covered: DataFrame, agg: str) -> DataFrame:
    keys = [name for name in covered.columns if name != "value"]
    return covered.groupBy(keys).agg(F.expr(REDUCTIONS[agg][0]).alias("value"))


def to_array(pixels: DataFrame, x: Axis, y: Axis, agg: str) -> "DataArray":
    from xarray import DataArray

    table, count = pixels.toArrow(), y.size * x.size
    coordinates: dict[str, NDArray[Any]] = {"y": _centres(y), "x": _centres(x)}
    layer = numpy.zeros(len(table), int)
    if "category" in pixels.columns:
        categories = table["category"].to_numpy()
        coordinates["category"], layer = numpy.unique(categories, return_inverse=True)
    layers = len(coordinates.get("category", [0]))
    if count * layers > MOST_VALUES:
        raise ValueError(f"{layers} categories of {count} pixels are over {MOST_VALUES} values")
    # The spare pixel at the end takes number -1.
    values = numpy.full((count + 1, layers), REDUCTIONS[agg][1])
    values[table["pixel"].to_numpy(), layer] = table["value"].to_numpy()
    shape = [len(labels) for labels in coordinates.values()]
    ranges = {"x_range": (x.low, x.high), "y_range": (y.low, y.high)}
    return DataArray(values[:-1].reshape(shape), coordinates, list(coordinates), attrs=ranges)


def _centres(axis: Axis) -> NDArray[numpy.float64]:
    return (numpy.arange(axis.size) + 0.5 - axis.shift) / axis.scale
