"""The aggregate functions whose buffers are wide or opaque, and time windows."""

from bisect import bisect, bisect_left
from random import Random

import pytest

from checks import on_spark
from sample_tables import TYPES
from testkit import outcome

SMALL = "try_cast(a_tinyint AS DOUBLE)"
SPARK_HALF = {"partial": (on_spark("id"), "k"), "final": ("id", on_spark("k"))}


def calls(column, of):
    """Calls whose results depend on no order. Adding zero drops the sign that either zero has."""
    is_float = of.kind in ("float", "double")
    value = f"({column} + 0F)" if is_float else column
    yield f"sort_array(collect_list({value}))"
    yield f"approx_count_distinct({column}, 0.3)"
    yield f"max_by({column}, id)"
    if of.kind != "binary":
        yield f"sort_array(collect_set({value}))"
    if not is_float:
        yield f"mode({column}, true)"
    if is_float or of.kind.endswith("int") or of.kind == "decimal":
        yield f"percentile({value}, array(0.1, 0.5), id % 3)"
    if of.kind.endswith("int") or of.kind in ("date", "timestamp", "timestamp_ntz"):
        yield f"percentile_approx({column}, array(0.1, 0.5))"


@pytest.mark.parametrize("half", SPARK_HALF)
def test_spark_and_ferro_read_each_others_buffers(check, half):
    argument, key = SPARK_HALF[half]
    results = [call for column, of in TYPES.items() for call in calls(column, of)]
    results += [f"kurtosis({SMALL})", f"corr({SMALL}, id)", f"regr_intercept({SMALL}, id)"]
    sql = f"SELECT {key}, max({argument}), {', '.join(results)} FROM every_type"
    sql = sql.replace("every_type", "(SELECT *, id % 3 AS k FROM every_type) GROUP BY k")
    plan = check.mixed(sql, {"spark.sql.objectHashAggregate.sortBased.fallbackThreshold": "2"})
    assert len(plan.find("ObjectHashAggregate")) == len(plan.find("GpuObjectHashAggregate")) == 1


@pytest.mark.parametrize("half", [*SPARK_HALF, "neither"])
@pytest.mark.parametrize("accuracy", [7, 50, 1000])
def test_an_approximate_percentile_is_within_its_error(check, half, accuracy):
    argument, key = SPARK_HALF.get(half, ("id", "k"))
    fractions = [0, 0.02, 0.3, 0.5, 0.95, 1]
    found = f"percentile_approx(x, array({', '.join(map(str, fractions))}), {accuracy})"
    rows = "SELECT id, skewed % 3 AS k, IF(id % 3 = 0, 5, hash(id)) AS x FROM facts"
    columns = f"{key}, max({argument}), {found}, sort_array(collect_list(x))"
    sql = f"SELECT {columns} FROM ({rows}) GROUP BY k"
    got = outcome.run(check.spark, sql, {**outcome.FERRO, "spark.ferro.fallback": "operator"})
    assert len(got.plan().find("GpuObjectHashAggregate")) == (1 if half in SPARK_HALF else 2)
    for _, _, results, values in got.rows:
        assert (results[0], results[-1]) == (values[0], values[-1])
        for fraction, result in zip(fractions, results, strict=True):
            rank, slack = fraction * len(values), len(values) / accuracy + 1
            assert bisect_left(values, result) - slack <= rank <= bisect(values, result) + slack


@pytest.mark.parametrize("seed", range(3))
def test_groups_of_any_size(check, seed):
    random = Random(seed)
    key = ["skewed", "id DIV 2", "id < 0"][seed]
    fractions = ", ".join(str(random.random()) for _ in range(3))
    error, least = random.uniform(0.03, 0.39), random.randrange(500)
    check.in_ferro(f"""
        SELECT {key}, percentile(price, array({fractions}), k), approx_count_distinct(id, {error}),
               percentile_disc({random.random()}) WITHIN GROUP (ORDER BY n DESC), mode(label, true),
               hash(sort_array(collect_list(label) FILTER (WHERE n > {least}))),
               hash(sort_array(collect_set(n))), count(DISTINCT k), bit_xor(n),
               min_by(label, struct(n, id))
        FROM facts GROUP BY 1""")
