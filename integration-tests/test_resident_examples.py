"""The examples that keep data on the device, against NumPy and SciPy."""

import numpy
import pytest
from PIL import Image
from scipy.cluster.vq import kmeans2
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from examples import components, kmeans, picture
from testkit import outcome, session

ON_GPU = session.TINY_DATA["spark.ferro.device"] == "cuda"


@pytest.fixture
def strict(check):
    with session.configured(check.spark, outcome.STRICT):
        yield check.spark
    check.spark.catalog.clearCache()


@pytest.mark.parametrize("library", ["torch"] if ON_GPU else ["numpy", "torch"])
def test_kmeans(strict, library):
    if not ON_GPU:
        pytest.importorskip(library)
    features = kmeans.customer_features(kmeans.random_orders(strict, 100_000)).cache()
    start = centres = kmeans.first_centres(features, 5)
    for _ in range(3):
        centres = kmeans.moved_centres(features, centres, library)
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
    assert (picture.to_grid(picture.bin_counts(points, True), True) == expected).all()

    picture.draw(points, tmp_path)
    for name in ("count.png", "categories.png"):
        pixels = numpy.asarray(Image.open(tmp_path / name))
        assert (pixels.any(axis=2) == expected.any(axis=2)).all()


def test_components(strict):
    """The graph is sparse enough to have many components, and paths that pass a checkpoint."""
    edges = components.random_edges(strict, 900, 1200)
    src, dst = numpy.array(edges.collect()).T
    count, component = connected_components(coo_array((src + 1, (src, dst)), shape=(1200, 1200)))
    _, least = numpy.unique(component, return_index=True)
    assert count > 100
    expected = {vertex: least[component[vertex]] for vertex in numpy.union1d(src, dst)}
    assert dict(components.components(edges).collect()) == expected
