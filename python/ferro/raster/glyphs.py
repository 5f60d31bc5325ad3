"""The pixels that each shape covers, as SQL.

A glyph takes rows with `x` and `y`, and gives a row for each time that it covers a `pixel`, with
the input's other columns. Pixels are numbered by rows from the lower left, and -1 is outside.
Nothing loops: where Bresenham's method walks along a segment, each step is computed on its own.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType

# Further off the canvas, in pixels, a product with its width would not fit in 64 bits.
_FARTHEST = float(2**40)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    size: int

    @property
    def scale(self) -> float:
        return self.size / (self.high - self.low)

    @property
    def shift(self) -> float:
        return -self.low * self.scale

    def holds(self, value: str) -> str:
        return f"({value} >= {_double(self.low)} AND {value} <= {_double(self.high)})"

    def position(self, value: str) -> str:
        return f"({value} * {_double(self.scale)} + {_double(self.shift)})"

    def whole(self, value: str) -> str:
        """The whole part of any finite value's position."""
        limit = _double(_FARTHEST)
        return f"bigint(greatest(-{limit}, least({limit}, {self.position(value)})))"

    def pixel(self, whole: str) -> str:
        """The range's upper end lies in the last pixel."""
        return f"IF({whole} = {self.size}, {self.size - 1}, {whole})"


Glyph = Callable[[DataFrame, Axis, Axis], DataFrame]


def extents(rows: DataFrame, with_zero: bool) -> list[tuple[float, float]]:
    """The ranges of the finite `x` and `y`."""
    if isinstance(rows.schema["x"].dataType, ArrayType):
        rows = rows.selectExpr("inline(arrays_zip(x, y))")
    bounds = (f"{end}(IF({_is_finite(c)}, {c}, NULL))" for c in "xy" for end in ("min", "max"))
    left, right, bottom, top = rows.selectExpr(*bounds).collect()[0]
    if with_zero and top is not None:
        bottom, top = min(bottom, 0), max(top, 0)
    found = [(low or 0, high or 0) for low, high in ((left, right), (bottom, top))]
    return [(low, high) if low < high else (low - 1, high + 1) for low, high in found]


def points(rows: DataFrame, x: Axis, y: Axis) -> DataFrame:
    column, row = (f"least(int({a.position(c)}), {a.size - 1})" for a, c in ((x, "x"), (y, "y")))
    # The points outside share one pixel, which costs less than a filter's copy of all the others.
    pixel = f"IF({x.holds('x')} AND {y.holds('y')}, {row} * {x.size} + {column}, -1) AS pixel"
    return rows.selectExpr(pixel, *_carried(rows))


def line(rows: DataFrame, x: Axis, y: Axis) -> DataFrame:
    ends = _clipped(_segments(rows), {"x": x, "y": y}, x, y)
    sized = ends.selectExpr(
        "*",
        "greatest(abs(dx), abs(dy)) AS steps",
        "int(IF(abs(dx) >= abs(dy), dx, dy) < 0) AS backwards",
    )
    # Where two segments meet, only the first covers the pixel, unless the second has no other.
    walk = _walk(sized, "IF(starts OR (steps = 0 AND NOT is_cut), 0, 1)", "steps")
    places = (f"{_stepped(c, 'steps', 'backwards')} AS {c}" for c in "xy")
    stepped = walk.selectExpr(*places, *_carried(rows))
    return stepped.selectExpr(_pixel("x", "y", x, y), *_carried(rows))


def area(rows: DataFrame, x: Axis, y: Axis) -> DataFrame:
    segments = _segments(rows)
    if y.high < 0:
        segments = segments.where(f"least(y0, y1) <= {_double(y.high)}")
    if y.low > 0:
        segments = segments.where(f"greatest(y0, y1) >= {_double(y.low)}")
    ends = _clipped(segments, {"x": x}, x, y)
    # An upright segment covers the columns below both its ends.
    walk = _walk(ends, "IF(starts, 0, 1)", "IF(dx = 0 AND NOT is_cut, 1, abs(dx))")
    edge = f"IF(dx = 0, y + step * dy, {_stepped('y', 'abs(dx)', 'int(dx < 0)')})"
    columns = walk.selectExpr(
        "x + bigint(sign(dx)) * step AS column",
        f"{edge} AS edge",
        f"{y.pixel(y.whole('0D'))} AS base",
        *_carried(rows),
    )
    top = y.size - 1
    shown = columns.where(f"NOT (edge < 0 AND base <= 0 OR edge > {top} AND base >= {top})")
    first, last = (f"greatest(0, least({top}, {end}))" for end in ("edge", "base"))
    filled = shown.selectExpr("*", f"explode(sequence({first}, {last})) AS row")
    return filled.selectExpr(_pixel("column", "row", x, y), *_carried(rows))


def _segments(rows: DataFrame) -> DataFrame:
    """From `x0`, `y0` to `x1`, `y1`. One `starts` if no other ends where it begins."""
    before = " AND ".join(_is_finite(f"get({c}, j - 1)") for c in "xy")
    ends = "x0", "get(y, j) AS y0", "get(x, j + 1) AS x1", "get(y, j + 1) AS y1"
    corners = rows.selectExpr("*", "posexplode(x) AS (j, x0)")
    segments = corners.selectExpr(
        *ends, f"NOT coalesce({before}, false) AS starts", *_carried(rows)
    )
    return segments.where(" AND ".join(map(_is_finite, ("x0", "y0", "x1", "y1"))))


def _clipped(segments: DataFrame, bounds: dict[str, Axis], x: Axis, y: Axis) -> DataFrame:
    """By Liang and Barsky's method. What is left goes from pixel `x`, `y` by `dx`, `dy`."""
    enters, leaves, touches = ["0D"], ["1D"], ["enters <= leaves"]
    for c, axis in bounds.items():
        low, high = _double(axis.low), _double(axis.high)
        enters.append(f"try_divide(IF({c}1 > {c}0, {low}, {high}) - {c}0, {c}1 - {c}0)")
        leaves.append(f"try_divide(IF({c}1 > {c}0, {high}, {low}) - {c}0, {c}1 - {c}0)")
        touches.append(f"greatest({c}0, {c}1) >= {low} AND least({c}0, {c}1) <= {high}")
    shares = f"greatest({', '.join(enters)}) AS enters", f"least({', '.join(leaves)}) AS leaves"
    inside = segments.selectExpr("*", *shares).where(" AND ".join(touches))
    wholes, ends = [], []
    for c, axis in (("x", x), ("y", y)):
        start = f"IF(enters > 0, {c}0 + enters * ({c}1 - {c}0), {c}0)"
        end = f"IF(leaves < 1, {c}0 + leaves * ({c}1 - {c}0), {c}1)"
        wholes += [f"{axis.whole(start)} AS {c}0", f"{axis.whole(end)} AS {c}1"]
        first, last = axis.pixel(f"{c}0"), axis.pixel(f"{c}1")
        ends += [f"{first} AS {c}", f"{last} - {first} AS d{c}"]
    flags = "starts OR enters > 0 AS starts", "enters > 0 OR leaves < 1 AS is_cut"
    cut = inside.selectExpr(*wholes, *flags, *_carried(segments))
    return cut.selectExpr(*ends, "starts", "is_cut", *_carried(segments))


def _walk(segments: DataFrame, first: str, last: str) -> DataFrame:
    # Spark would push a filter down, and so compute the ends twice.
    steps = f"IF({first} <= {last}, sequence(bigint({first}), bigint({last})), NULL)"
    return segments.selectExpr("*", f"explode({steps}) AS step")


def _stepped(c: str, steps: str, backwards: str) -> str:
    """A coordinate after `step` of `steps`. A half is rounded forwards, unless `backwards` is 1."""
    half = f"IF(d{c} < 0, {backwards} - {steps}, {steps} - {backwards})"
    return f"({c} + (2 * d{c} * step + {half}) div greatest(2 * {steps}, 1))"


def _pixel(column: str, row: str, x: Axis, y: Axis) -> str:
    inside = f"{column} >= 0 AND {column} < {x.size} AND {row} >= 0 AND {row} < {y.size}"
    return f"IF({inside}, int({row} * {x.size} + {column}), -1) AS pixel"


def _carried(rows: DataFrame) -> list[str]:
    return [name for name in rows.columns if name in ("value", "category")]


def _is_finite(value: str) -> str:
    return f"abs({value}) < double('inf')"


def _double(value: float) -> str:
    return f"({value!r}D)"
