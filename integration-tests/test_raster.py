"""`ferro.raster`, against Datashader."""

import os

import datashader
import numpy
import pandas
import pytest
from datashader.datatypes import RaggedArray
from PIL import Image

import ferro

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))
CANVASES = [
    (23, 17, (-2.0, 3.0), (-1.5, 2.5)),
    (8, 10, (-2.0, 2.0), (0.5, 3.0)),
    (5, 4, (0.0, 1.0), (-3.0, -1.0)),
    (12, 9, None, None),
]


def coordinates(random, count):
    """Many lie on an edge, of a pixel or of the canvas, and some are missing."""
    values = random.uniform(-4, 4, count)
    values = numpy.where(random.random(count) < 0.5, numpy.round(values * 2) / 2, values)
    return numpy.where(random.random(count) < 0.05, numpy.nan, values)


def tables(spark, random, glyph):
    count = 2000 if glyph == "points" else 60
    lengths = random.integers(1, 7, count)
    if glyph == "points":
        x, y, kind = coordinates(random, count), coordinates(random, count), "double"
    else:
        x, y = ([coordinates(random, length) for length in lengths] for _ in "xy")
        kind = "array<double>"
    v, c = coordinates(random, count), random.choice(["a", "b", "c"], count)
    rows = [[value.tolist() for value in row] for row in zip(x, y, v, c, strict=True)]
    if glyph != "points":
        x, y = RaggedArray(x, dtype="float64"), RaggedArray(y, dtype="float64")
    table = pandas.DataFrame({"x": x, "y": y, "v": v, "c": pandas.Categorical(c)})
    return spark.createDataFrame(rows, f"x {kind}, y {kind}, v double, c string"), table


def assert_same_pixels(frame, table, glyph, canvas, agg, **columns):
    reduction = getattr(datashader, agg)(columns.get("of"))
    if "by" in columns:
        reduction = datashader.by(columns["by"], reduction)
    options = {} if glyph == "points" else {"axis": 1}
    draw = getattr(datashader.Canvas(*canvas), glyph)
    expected = draw(table, "x", "y", reduction, **options)
    got = getattr(ferro.raster.Canvas(*canvas), glyph)(frame, "x", "y", agg, **columns)
    assert got.dtype == expected.dtype
    numpy.testing.assert_allclose(got.values, expected.values, rtol=1e-12, atol=1e-12)
    for ours, theirs in zip(got.dims, expected.dims, strict=True):
        assert list(got[ours].values) == list(expected[theirs].values)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("glyph", ["points", "line", "area"])
def test_random_shapes(strict, glyph, seed):
    frame, table = tables(strict, numpy.random.default_rng(seed), glyph)
    for canvas in CANVASES:
        assert_same_pixels(frame, table, glyph, canvas, "count")
    assert_same_pixels(frame, table, glyph, CANVASES[0], "sum", of="v", by="c")


def test_every_reduction(strict):
    frame, table = tables(strict, numpy.random.default_rng(1), "points")
    for agg in ("count", "any", "mean", "min", "max"):
        assert_same_pixels(frame, table, "points", CANVASES[0], agg, of="v")


def test_no_rows_and_odd_names(strict):
    frame = strict.range(0).selectExpr("id AS `it's`", "id AS pixel")
    raster = ferro.raster.Canvas(3, 2).points(frame, "it's", "pixel")
    assert raster.values.tolist() == [[0] * 3] * 2
    assert raster.x_range == (-1, 1)


def test_a_picture_has_the_first_row_at_its_bottom(strict, tmp_path):
    frame = strict.sql("SELECT 0.5 AS x, 0.5 AS y, 'only' AS c")
    raster = ferro.raster.Canvas(3, 2, (0, 3), (0, 2)).points(frame, "x", "y", by="c")
    ferro.raster.picture(raster, tmp_path / "it.png")
    is_drawn = numpy.asarray(Image.open(tmp_path / "it.png"))[..., 3] > 0
    assert is_drawn.tolist() == [[False, False, False], [True, False, False]]


def test_bad_arguments(strict):
    for arguments, cause in [
        ((0, 5), "each side"),
        ((1 << 20, 1 << 20), "at most"),
        ((5, 5, (1, 1)), "must be finite and rise"),
    ]:
        with pytest.raises(ValueError, match=cause):
            ferro.raster.Canvas(*arguments)
    for agg, cause in [("median", "must be one of"), ("sum", "needs a column")]:
        with pytest.raises(ValueError, match=cause):
            ferro.raster.Canvas().points(strict.range(1), "id", "id", agg)
