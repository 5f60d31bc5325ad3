"""Pictures of any number of rows, with Datashader's pixels. docs/raster.md is the manual."""

import math
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ferro.raster import glyphs, reductions
from ferro.raster.glyphs import Axis

if TYPE_CHECKING:
    from PIL.Image import Image
    from xarray import DataArray

__all__ = ["Canvas", "picture"]

LONGEST_SIDE = 1 << 20
MOST_PIXELS = 1 << 28

Name = str | Column
Range = tuple[float, float]


@dataclass(frozen=True)
class Canvas:
    """A range that is left out is that of the data, which costs one more pass over it.

    Each method takes `agg`, one of `count`, `any`, `sum`, `mean`, `min` and `max`; `of`, the column
    that it reduces; and `by`, a column whose values each get a layer.
    """

    width: int = 600
    height: int = 600
    x_range: Range | None = None
    y_range: Range | None = None

    def __post_init__(self) -> None:
        sides = (self.width, self.height)
        if not all(isinstance(side, int) and 0 < side <= LONGEST_SIDE for side in sides):
            raise ValueError(f"each side must be from 1 to {LONGEST_SIDE} pixels, not {sides}")
        if self.width * self.height > MOST_PIXELS:
            raise ValueError(f"a canvas has at most {MOST_PIXELS} pixels, not {sides}")
        for low, high in filter(None, (self.x_range, self.y_range)):
            if not 0 < high - low < math.inf:
                raise ValueError(f"a range must be finite and rise, unlike {(low, high)}")

    def points(
        self, df: DataFrame, x: Name, y: Name, agg: str = "count", **by_of: Name
    ) -> "DataArray":
        """A point for each row."""
        return self._draw(glyphs.points, _inputs(df, x, y, "double", agg, **by_of), agg)

    def line(
        self, df: DataFrame, x: Name, y: Name, agg: str = "count", **by_of: Name
    ) -> "DataArray":
        """A line through each row's arrays `x` and `y`. A null or a NaN leaves a gap."""
        return self._draw(glyphs.line, _inputs(df, x, y, "array<double>", agg, **by_of), agg)

    def area(
        self, df: DataFrame, x: Name, y: Name, agg: str = "count", **by_of: Name
    ) -> "DataArray":
        """The area between such a line and y = 0."""
        return self._draw(glyphs.area, _inputs(df, x, y, "array<double>", agg, **by_of), agg)

    def _draw(self, glyph: glyphs.Glyph, rows: DataFrame, agg: str) -> "DataArray":
        x_range, y_range = self.x_range, self.y_range
        if x_range is None or y_range is None:
            xs, ys = glyphs.extents(rows, with_zero=glyph is glyphs.area)
            x_range, y_range = x_range or xs, y_range or ys
        x = Axis(float(x_range[0]), float(x_range[1]), self.width)
        y = Axis(float(y_range[0]), float(y_range[1]), self.height)
        return reductions.to_array(reductions.per_pixel(glyph(rows, x, y), agg), x, y, agg)


def picture(
    raster: "DataArray", path: str | PathLike[str] | None = None, **shading: Any
) -> "Image":
    """An image, which a notebook shows, and which is saved to `path` if there is one.

    `shading` is for Datashader's `shade`, such as `cmap`, `color_key` or `how`.
    """
    from datashader.transfer_functions import shade

    image: Image = shade(raster, **shading).to_pil()
    if path is not None:
        image.save(path)
    return image


def _inputs(
    df: DataFrame,
    x: Name,
    y: Name,
    sql_type: str,
    agg: str,
    of: Name | None = None,
    by: Name | None = None,
) -> DataFrame:
    """With columns `x`, `y` and perhaps `value` and `category`, and without what counts nowhere."""
    if agg not in reductions.REDUCTIONS:
        raise ValueError(f"agg must be one of {', '.join(reductions.REDUCTIONS)}, not {agg!r}")
    if of is None and agg not in ("count", "any"):
        raise ValueError(f"agg={agg!r} needs a column to reduce, as in of='price'")
    named = {"x": x, "y": y, "value": of, "category": by}
    columns = {k: F.col(c) if isinstance(c, str) else c for k, c in named.items() if c is not None}
    types = {"x": sql_type, "y": sql_type, "value": "double"}
    rows = df.select([(c.cast(types[k]) if k in types else c).alias(k) for k, c in columns.items()])
    if of is not None:
        rows = rows.where("value IS NOT NULL AND NOT isnan(value)")
    return rows if by is None else rows.where("category IS NOT NULL")
