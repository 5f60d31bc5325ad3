"""Text, decimals and nested values in `ferro.map_in_gpu`, and Arrow's C interfaces."""

import ctypes
import mmap
from random import Random

import numpy
import pyarrow
import pytest

import ferro
from ferro.gpu import arrow
from ferro.gpu.column import Batch
from ferro.gpu.parcel import PLAIN, Part
from test_map_in_gpu import LIBRARY, ON_GPU, failure, in_ferro, rows
from testkit import outcome, session

LEAVES = [
    "{n} % 2 = 0",
    "tinyint({n} % 100)",
    "{n} / 4",
    "CAST({n} / 8 AS DECIMAL(9, 3))",
    "CAST({n} AS DECIMAL(38, 2)) * 100000000000000000",
    "repeat('é', {n} % 5)",
    "binary(string({n}))",
    "date_from_unix_date(int({n}))",
    "timestamp_seconds({n})",
]


def random_value(random, depth, n="id"):
    kind = random.choice(["array", "array", "struct", "map"]) if depth else None
    item = f"x{depth}"
    if kind == "struct":
        a, b = (random_value(random, random.randrange(depth), n) for _ in range(2))
        value = f"named_struct('a', {a}, 'b c', {b})"
    elif kind:
        numbers = f"slice(sequence({n}, {n} + 3), 1, int({n} % 4))"
        value = f"transform({numbers}, {item} -> {random_value(random, depth - 1, item)})"
        value = value if kind == "array" else f"map_from_arrays({numbers}, {value})"
    else:
        value = random.choice(LEAVES).format(n=n)
    return f"IF({n} % 11 = {random.randrange(16)}, NULL, {value})"


@pytest.mark.parametrize("seed", range(3))
def test_random_types_go_there_and_back(strict, seed):
    def through_arrow(batch):
        table = pyarrow.record_batch(batch)
        table.validate(full=True)
        # As slices, whose buffers start before them.
        return pyarrow.concat_batches([table.slice(0, 3), table]).slice(min(3, len(table)))

    random = Random(seed)
    values = [f"{random_value(random, at % 4)} AS c{at}" for at in range(8)]
    frame = strict.range(0, 300, 1, 1).selectExpr("id", *values)
    functions = [lambda batch: batch] + ([] if ON_GPU else [through_arrow])
    with session.configured(strict, outcome.SPARK):
        expected = rows(frame)
        assert rows(ferro.map_in_gpu(frame, through_arrow, frame.schema)) == expected
    for function in functions:
        assert in_ferro(ferro.map_in_gpu(frame, function, frame.schema)) == expected


def test_arrays_of_one_length_are_tensors(strict):
    def compute(batch):
        xp = __import__(LIBRARY)
        vectors, squares = xp.from_dlpack(batch["v"]), xp.from_dlpack(batch["m"])
        assert vectors.shape[1:] == (3,) and squares.shape[1:] == (2, 3)
        both = {"a": xp.from_dlpack(batch["id"]), "b": (vectors, vectors[:, 0] > 4)}
        return {"v": vectors[:, ::-2], "m": squares.transpose(0, 2, 1), "s": both}

    frame = strict.range(0, 50, 1, 2).selectExpr("id", "array(float(id), 1F, 2F) AS v")
    frame = frame.selectExpr("*", "array(v, reverse(v)) AS m")
    expected = frame.selectExpr(
        "array(v[2], v[0]) AS v",
        "transform(v, (x, i) -> array(x, v[2 - i])) AS m",
        "named_struct('a', id, 'b', IF(id > 4, v, NULL)) AS s",
    )
    assert in_ferro(ferro.map_in_gpu(frame, compute, expected.schema)) == rows(expected)
    uneven = strict.range(0, 3, 1, 1).selectExpr("sequence(0, id) AS v")
    careless = lambda batch: __import__(LIBRARY).from_dlpack(batch["v"])  # noqa: E731
    assert "differ in length" in failure(ferro.map_in_gpu(uneven, careless, "v long"))


def test_text_comes_as_offsets_and_bytes_and_goes_as_lists(strict):
    def words(batch):
        xp, text = __import__(LIBRARY), batch["s"]
        ends, data = xp.asarray(text.offsets).tolist(), bytes(xp.asarray(text.items).tolist())
        split = [data[a:b].decode().split(" ") for a, b in zip(ends, ends[1:], strict=False)]  # noqa: RUF007
        return {"words": (split, text.valid), "first": [it[0] or None for it in split]}

    frame = strict.range(0, 9, 1, 1).selectExpr("IF(id = 3, NULL, concat('é', id, ' b')) AS s")
    expected = frame.selectExpr("split(s, ' ') AS words", "substring_index(s, ' ', 1) AS first")
    got = ferro.map_in_gpu(frame, words, "words array<string>, first string")
    assert in_ferro(got) == rows(expected)


def test_other_layouts_of_arrow_and_a_decimal_that_is_too_large(strict):
    result = {
        "s": pyarrow.array(["a", None], pyarrow.large_string()),
        "v": pyarrow.array([[1, 2], [3, 4]], pyarrow.list_(pyarrow.int32(), 2)),
        "m": pyarrow.array([[("k", 1)], []], pyarrow.map_(pyarrow.string(), pyarrow.int32())),
    }
    frame = ferro.map_in_gpu(
        strict.range(1), lambda _: result, "s string, v array<int>, m map<string, int>"
    )
    assert in_ferro(frame) == ["Row(s='a', v=[1, 2], m={'k': 1})", "Row(s=None, v=[3, 4], m={})"]
    wide = {"d": pyarrow.array([1000], pyarrow.decimal128(9, 0))}
    assert "too large" in failure(ferro.map_in_gpu(strict.range(1), lambda _: wide, "d decimal(3)"))


def test_exporting_a_gpus_batch_reads_none_of_it():
    unreadable = mmap.mmap(-1, 4096)
    address = numpy.frombuffer(unreadable).ctypes.data
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(address), 4096, 0) == 0
    flags, offsets = (
        [Part(2, PLAIN, 2, address), Part(2, 0, 1, address)],
        Part(2, PLAIN, 12, address),
    )
    parts = [*flags, offsets, *flags, offsets, Part(2, PLAIN, 5, address)]
    batch = Batch([pyarrow.field("a", pyarrow.list_(pyarrow.string()))], parts, gpu=3)
    _, capsule = batch.__arrow_c_device_array__()
    exported = arrow._DeviceArray.from_address(
        arrow.capsule_pointer(capsule, b"arrow_device_array")
    )
    assert (exported.device_type, exported.device_id, exported.array.length) == (2, 3, 2)
    lists = exported.array.children[0].contents
    assert lists.buffers[:2] + lists.children[0].contents.buffers[:3] == [address] * 5
