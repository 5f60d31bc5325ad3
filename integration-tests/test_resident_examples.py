"""The examples that keep data on the device, against NumPy and SciPy."""

import numpy
import pytest
from PIL import Image
from scipy.cluster.vq import kmeans2

from examples import kmeans, picture


def test_kmeans(strict):
    pytest.importorskip("torch")
    features = kmeans.customer_features(kmeans.random_orders(strict, 100_000)).cache()
    start = kmeans.first_centres(features, 5)
    centres = kmeans.cluster(features, start, steps=3)
    points = numpy.array(features.select(kmeans.FEATURES).collect())
    numpy.testing.assert_allclose(centres, kmeans2(points, start, iter=3, minit="matrix")[0])
    assert not numpy.allclose(centres, start)


def test_picture(strict, tmp_path):
    points = picture.random_points(strict, 50_000).cache()
    x, y, category = (column.to_numpy().astype(float) for column in points.toArrow().columns)
    expected, _ = numpy.histogramdd(
        [(6 - y) * 50, (x + 9) * 50, category], [range(601), range(901), range(6)]
    )
    assert 49_000 < expected.sum() < 50_000
    assert (picture.CANVAS.points(points, "x", "y", by="category").values[::-1] == expected).all()

    picture.draw(points, tmp_path)
    for name in ("count.png", "categories.png"):
        opacity = numpy.asarray(Image.open(tmp_path / name))[..., 3]
        assert ((opacity > 0) == expected.any(axis=2)).all()
