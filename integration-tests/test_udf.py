"""`ferro.udf`, against Python itself and against Spark's own UDFs."""

import math
import os
import random
import runpy
from random import Random

import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

import ferro
import python_functions
from testkit import outcome, session
from testkit.plan import executed_plan, total

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))
TYPES = {int: "long", float: "double", str: "string", bool: "boolean"}
RATES = (0.1, 0.25)


@pytest.fixture
def usual(check):
    with session.configured(check.spark, outcome.DEFAULTS):
        yield check.spark


def rows_in_python(spark, frame):
    (node,) = executed_plan(frame).find("GpuBatchEvalPython")
    return total(spark, [node], "odd rows")


def compare(frame, function, returned, *columns):
    """Gives the frame that Ferro ran."""
    expected = frame.select(F.udf(function, returned, useArrow=False)(*columns)).collect()
    got = frame.select(ferro.udf(function, returned)(*columns))
    assert repr(got.collect()) == repr(expected)
    return got


def answers(function, rows):
    for row in rows:
        try:
            yield row, function(*row)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            continue


def load(tmp_path, text):
    (tmp_path / "functions.py").write_text(f"import math\n{text}\n")
    return runpy.run_path(str(tmp_path / "functions.py"))


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_random_functions(usual, tmp_path, seed):
    draws = Random(seed)
    kinds = {f"f{number}": kind for number, kind in enumerate([*TYPES] * 6)}
    sources = {name: python_functions.function(draws, name, kind) for name, kind in kinds.items()}
    functions = load(tmp_path, "\n".join(sources.values()))
    rows, compiled, answered = python_functions.rows(draws, 150), 0, 0
    for name, kind in kinds.items():
        valid = [
            (row, answer)
            for row, answer in answers(functions[name], rows)
            if answer is None or (type(answer) is kind and (kind is not int or abs(answer) < 2**63))
        ]
        frame = usual.createDataFrame([row for row, _ in valid], python_functions.SCHEMA)
        got = frame.select(ferro.udf(functions[name], TYPES[kind])(*frame.columns))
        for (row, answer), (value,) in zip(valid, got.collect(), strict=True):
            assert repr(value) == repr(answer), f"{sources[name]}\nof {row}"
        answered += len(valid)
        nodes = executed_plan(got).find("GpuBatchEvalPython")
        if nodes and "runs in Python" not in nodes[0].description:
            compiled += len(valid) - rows_in_python(usual, got)
    assert compiled > 0.6 * answered


def test_a_usual_function_never_visits_python(usual):
    def discount(quantity):
        return 0.25 if quantity >= 10 else 0

    def price(name, cost, quantity):
        """It has a helper, a variable of two types, and a None."""
        if name is None or not name.strip():
            return None
        total = cost * quantity
        if name.lower().startswith("sale") and quantity % 2 in (0, 3):
            total -= total * discount(quantity)
        return math.floor(total) / 4

    names = "elt(int(id % 4) + 1, 'SALE 1', ' ', NULL, 'other') AS name"
    frame = usual.range(3000).selectExpr(names, "float(id / 7) AS cost", "tinyint(id % 23) AS n")
    assert rows_in_python(usual, compare(frame, price, "double", "name", "cost", "n")) == 0


@pytest.mark.parametrize(
    ("function", "returned", "visits"),
    [
        (lambda n: n * 2**62 // 2**61, "long", 8),
        (lambda n: n * 2**30, "int", 8),
        (lambda n: n / 3 if n else 0, "float", 1),
        (lambda n: "x" * n if n > 7 else "'; --", "string", 2),
        (lambda n: math.exp(n) if n == 0 else math.hypot(3 * n, 4.0 * n) // 1e9, "double", 0),
    ],
    ids=["big_integers", "too_wide", "another_type", "no_rule", "math"],
)
def test_python_takes_the_rows_that_have_no_match(usual, function, returned, visits):
    assert rows_in_python(usual, compare(usual.range(10), function, returned, "id")) == visits


def test_text_that_is_not_utf8(usual):
    frame = usual.range(3).selectExpr("IF(id = 1, string(X'61FF62'), 'abc') AS s")
    assert rows_in_python(usual, compare(frame, lambda s: s[1:], "string", "s")) == 1


@pytest.mark.parametrize("ansi", ["true", "false"])
def test_an_exception_is_pythons_own(usual, ansi):
    @ferro.udf("long")
    def unused_quotient(n):
        _ = 10 // (n - 7)
        return n

    with session.configured(usual, {"spark.sql.ansi.enabled": ansi, **outcome.STRICT}):
        assert usual.range(7).select(unused_quotient("id")).collect() == usual.range(7).collect()
        with pytest.raises(Exception, match="ZeroDivisionError") as raised:
            usual.range(9).select(unused_quotient("id")).collect()
    assert PythonException.__name__ in f"{raised.type} {raised.value}"


def test_functions_of_functions(usual):
    def result(udf):
        wide, half = udf(lambda n: n << 40, "int"), udf(lambda n: n // 2**39, "int")
        both = half(wide("id")) + half(F.col("id") * 2**39)
        return usual.range(5).where(half(wide("id")) != 4).select(both)

    got = result(ferro.udf)
    assert got.collect() == result(lambda *given: F.udf(*given, useArrow=False)).collect()
    assert not executed_plan(got).on_spark()


def test_a_long_function(usual, tmp_path):
    steps = "".join(f"    if n % {k} == 1:\n        score = score * 2 + n\n" for k in range(2, 14))
    score = load(tmp_path, f"def score(n):\n    score = 0\n{steps}    return score")["score"]
    assert rows_in_python(usual, compare(usual.range(999), score, "long", "id")) == 0


def looping(n):
    for _ in range(3):
        n += 1
    return n


def recursive(n):
    return n and recursive(n - 1)


@pytest.mark.parametrize(
    ("function", "column", "reason"),
    [
        (looping, "id", "it uses `for _ in range"),
        (recursive, "id", "calls go over 8 deep"),
        (lambda n: n + random.randrange(1), "id", "it uses a module"),
        (lambda n: n + int(RATES[0]), "id", "it uses a tuple"),
        (lambda n: n / 2, "id", "it computes no BIGINT"),
        (lambda day: 1, "date_from_unix_date(int(id))", "only Python takes or gives its DATE"),
        (abs, "id", "no plain function"),
    ],
)
def test_the_reason_for_running_in_python(usual, function, column, reason):
    frame = usual.range(4).selectExpr(f"{column} AS it")
    with session.configured(usual, outcome.STRICT), pytest.raises(Exception, match=reason):
        frame.select(ferro.udf(function, "long")("it")).collect()


def test_a_changed_file_is_not_believed(usual, tmp_path):
    function = load(tmp_path, "def next_one(n): return n + 1")["next_one"]
    load(tmp_path, "def next_one(n): return n - 1")
    (node,) = executed_plan(compare(usual.range(3), function, "long", "id")).find(".*Python")
    assert "runs in Python" in node.description
