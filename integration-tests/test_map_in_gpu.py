"""`ferro.map_in_gpu`. On a GPU the functions use CuPy and PyTorch, and on the host NumPy.

Functions are defined inside the tests, since a worker cannot import this module.
"""

import gc
import os
import signal
import struct
import weakref

import numpy
import pandas
import pyarrow
import pytest
from pyspark.errors import PythonException
from pyspark.errors.exceptions.captured import convert_exception
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

import ferro
from checks import wait_until
from ferro.gpu.column import Column
from ferro.gpu.job import Job
from ferro.gpu.parcel import Parcel
from testkit import outcome, session
from testkit.plan import executed_plan

ON_GPU = session.TINY_DATA["spark.ferro.device"] == "cuda"
LIBRARY = "cupy" if ON_GPU else "numpy"
SOME_BATCHES = 4_000_000 if ON_GPU else 900_000
PLAIN_TYPES = "boolean tinyint smallint int bigint float double date timestamp timestamp_ntz"


@pytest.fixture(scope="module")
def own(check):
    with session.configured(check.spark, {**outcome.STRICT, "spark.ferro.python.workers": "1"}):
        yield check.spark


def rows(frame):
    return sorted(map(repr, frame.collect()))


def in_ferro(frame):
    got, plan = rows(frame), executed_plan(frame)
    assert plan.find("Gpu(Python)?MapInArrow") and not plan.on_spark()
    return got


def returned(result, schema):
    job = Job(lambda _: result, StructType().add("id", "long"), schema)
    return next(job([pyarrow.record_batch({"id": [0]})])).to_pydict()


def failure(frame):
    with pytest.raises(Exception) as raised:
        frame.collect()
    return str(raised.value)


def test_every_plain_type_and_its_nulls_go_there_and_back(own):
    table = own.table("every_type")
    frame = table.select([name for name, of in table.dtypes if of in PLAIN_TYPES.split()])
    assert {of for _, of in frame.dtypes} == set(PLAIN_TYPES.split())

    def through(library):
        def copy(batch):
            xp, result = __import__(library), {}
            for name, column in batch.items():
                values, valid = xp.asarray(column.values), column.valid
                if valid is not None:
                    valid = xp.from_dlpack(valid)
                    assert not valid.all() and not values[~valid].any()
                result[name] = (values.copy(), valid)
            return result

        return ferro.map_in_gpu(frame, copy, frame.schema)

    with session.configured(own, outcome.SPARK):
        expected = rows(frame)
        assert rows(through("numpy")) == expected
    assert in_ferro(through(LIBRARY)) == expected
    assert in_ferro(ferro.map_in_gpu(frame, lambda batch: batch, frame.schema)) == expected


def test_chained_and_joined_with_one_worker(own):
    scale, calls = own.sparkContext.broadcast(3), own.sparkContext.accumulator(0)

    def even_and_scaled(batch):
        xp = __import__(LIBRARY)
        calls.add(len(batch["id"]))
        pairs = xp.stack([xp.asarray(batch["id"])] * 2, axis=1) * xp.asarray([1, scale.value])
        return {"id": pairs[::2, 0], "n": pairs[::2, 1]}

    once = ferro.map_in_gpu(own.range(0, 1_200_000, 1, 3), even_and_scaled, "id long, n long")
    assert once.agg(F.sum("n")).collect()[0][0] == 3 * sum(range(0, 1_200_000, 2))
    assert calls.value == 1_200_000
    twice = ferro.map_in_gpu(once, lambda b: {"id": b["n"]}, "id long")
    joined = once.join(twice, "id").agg(F.count("*").alias("n"))
    assert in_ferro(joined) == ["Row(n=200000)"]

    whose = ferro.map_in_gpu(own.range(0, 6, 1, 6), lambda _: {"pid": [os.getpid()]}, "pid long")
    assert len(whose.limit(1).collect()) == 1 and len(set(in_ferro(whose))) <= 2


def test_no_rows_in_or_out(own):
    empty = {"id": numpy.zeros(0, numpy.int64)}
    for frame, fn in [
        (own.range(9), lambda _: None),
        (own.range(9), lambda _: empty),
        (own.range(9).where("id * id < 0"), lambda _: 1 / 0),
    ]:
        assert in_ferro(ferro.map_in_gpu(frame, fn, "id long")) == []


def test_a_kept_or_changed_batch_harms_nothing(own):
    frame, kept = own.range(0, SOME_BATCHES, 1, 1).cache(), []

    def keep(batch):
        ids = __import__(LIBRARY).asarray(batch["id"])
        kept.append((ids, int(ids.sum()) + len(ids)))
        ids += 1
        gc.collect()
        return {"intact": [all(int(array.sum()) == total for array, total in kept)]}

    try:
        assert set(in_ferro(ferro.map_in_gpu(frame, keep, "intact boolean"))) == {
            "Row(intact=True)"
        }
        assert frame.agg(F.sum("id")).collect()[0][0] == sum(range(SOME_BATCHES))
    finally:
        frame.unpersist(blocking=True)


def test_a_batch_is_freed_with_its_last_array_and_not_by_a_later_collection(tmp_path):
    (tmp_path / "parcel").write_bytes(bytes([7, 0, 1, 0]))
    places = [2, -2, 2, 2, 2, 0, 1, 2, 2, -2, 2, 0]
    label = struct.pack("<15q", -1, 4, 3, *places) + bytes(tmp_path / "parcel")
    column = Column.read("a", pyarrow.int8(), iter(Parcel(label).read()), None)
    memory, array = weakref.ref(column.data.owner), numpy.from_dlpack(column.values)
    del column
    assert memory() is not None and list(array) == [7, 0]
    del array
    assert memory() is None


def test_a_worker_that_raises_or_dies_fails_only_its_query(own):
    def raises(batch):
        raise KeyError("no such luck")

    frame, before = own.range(0, 600_000, 1, 1), session.memory_in_use(own)[0]
    with pytest.raises(Exception) as raised:
        ferro.map_in_gpu(frame, raises, "id long").collect()
    # The tests' session leaves out this step of PySpark's.
    converted = convert_exception(raised.value.java_exception)
    assert isinstance(converted, PythonException) and "no such luck" in str(converted)
    dies = ferro.map_in_gpu(frame, lambda _: os.kill(os.getpid(), signal.SIGKILL), "id long")
    assert "exited unexpectedly" in failure(dies)
    wait_until(lambda: session.memory_in_use(own)[0] <= before)
    assert in_ferro(ferro.map_in_gpu(own.range(1), lambda b: b, "id long")) == ["Row(id=0)"]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ([1], "must return a dict"),
        ({"a": [1]}, r"returned \['a'\], but the schema has \['a', 'b'\]"),
        ({"a": [1], "b": [1, 2]}, "different lengths"),
        (
            {"a": numpy.zeros(1), "b": [1]},
            "'a' must be an array of int64, but it is one of float64",
        ),
        ({"a": 1, "b": [1]}, "one dimension"),
        ({"a": [None], "b": [1]}, "holds None"),
        ({"a": [1, 2], "b": pyarrow.array([1, None])}, "'b' has validity.*NOT NULL"),
        ({"a": pyarrow.array(["1"]), "b": [1]}, "'a' must be an array of int64, but .* string"),
        ({"a": (numpy.ma.array([1], mask=[True]), [True]), "b": [1]}, "'a' has nulls"),
        ({"a": [1, 1.5], "b": [1, 2]}, "'a' must be a list of int64, but it holds 1.5"),
        ({"a": ["3"], "b": [1]}, "'a' must be a list of int64, but it holds '3'"),
        ({"a": [2**63], "b": [1]}, "'a' must be a list of int64: "),
        ({"a": ([1], [2]), "b": [1]}, "the validity of 'a' must be a list of bool"),
        ({"a": ([1], [True, True]), "b": [1]}, "validity for 2"),
        ({"a": [1], "b": numpy.ma.array([1], mask=[True])}, "'b' has validity.*NOT NULL"),
    ],
)
def test_a_bad_result_is_named(result, message):
    schema = StructType().add("a", "long").add("b", "long", nullable=False)
    with pytest.raises((TypeError, ValueError), match=message):
        returned(result, schema)


def test_a_list_is_converted_if_nothing_is_lost():
    schema = StructType().add("n", "byte").add("x", "float")
    result = {"n": [2.0, True, numpy.int64(-128)], "x": [0.1, 3, float("inf")]}
    assert returned(result, schema) == {
        "n": [2, 1, -128],
        "x": [numpy.float32(0.1), 3, float("inf")],
    }


@pytest.mark.parametrize("make", [pandas.Series, pandas.array, pandas.Index])
@pytest.mark.parametrize("nullable", ["Float64", "double[pyarrow]"])
def test_the_na_of_pandas_is_refused_and_its_nan_kept(make, nullable):
    schema = StructType().add("x", "double")

    def kept(items, dtype):
        return repr(returned({"x": make(items, dtype=dtype)}, schema)["x"])

    with pytest.raises(TypeError, match="'x' has nulls that would be lost"):
        kept([1.0, None], nullable)
    assert kept([1.0, 2.0], nullable) == "[1.0, 2.0]"
    assert kept([1.0, float("nan")], "float64") == "[1.0, nan]"


def test_what_it_cannot_hand_over_is_refused(own):
    facts = own.table("facts")
    with pytest.raises(TypeError, match="'v' of the schema has the type variant"):
        ferro.map_in_gpu(facts, dict, "v array<variant>")
    with pytest.raises(ValueError, match="distinct names"):
        ferro.map_in_gpu(facts.select("id", "id"), dict, "id long")
    careless = lambda batch: {"k": __import__(LIBRARY).from_dlpack(batch["k"])}  # noqa: E731
    assert "'k' has nulls" in failure(ferro.map_in_gpu(facts.select("k"), careless, "k int"))
    assert "runs in Python" in failure(own.range(1).mapInArrow(lambda x: x, "id long"))


def test_pytorch_takes_and_returns_tensors(own):
    pytest.importorskip("torch")

    def compute(batch):
        import torch

        x, ids = torch.from_dlpack(batch["x"]), torch.from_dlpack(batch["id"])
        assert x.is_cuda == ON_GPU and x.data_ptr() == batch["x"].address
        assert not ON_GPU or torch.as_tensor(batch["x"], device="cuda").data_ptr() == x.data_ptr()
        weight = torch.tensor(2.0, device=x.device, requires_grad=True)
        both = torch.stack([x, x * weight], dim=1)
        return {"id": ids.cpu(), "y": (both[:, 1], ids % 3 != 0), "odd": ids % 2 == 1}

    frame = own.range(0, 5000, 1, 2).selectExpr("id", "float(id / 4) AS x")
    expected = frame.selectExpr(
        "id", "IF(id % 3 = 0, NULL, float(x * 2)) AS y", "id % 2 = 1 AS odd"
    )
    assert in_ferro(ferro.map_in_gpu(frame, compute, expected.schema)) == rows(expected)
