"""Expressions that Spark evaluates within Ferro's operators, and work too small to move."""

from random import Random

import pytest

from checks import NO_BROADCAST, assert_same, on_spark
from testkit import outcome, session
from testkit.outcome import Failure
from testkit.plan import SPARK_ROWS, Placement, total

EXPRESSION = {"spark.ferro.fallback": "expression"}
AUTO = {"spark.ferro.fallback": "auto"}


@pytest.fixture(scope="module", autouse=True)
def functions(check, user_classes):
    """`positive_only` throws for any other argument, and so shows which rows reach it."""
    check.spark.udf.registerJavaFunction("positive_only", "user.Positive", "bigint")
    check.spark.udf.registerJavaFunction("flaky", "user.Flaky", "bigint")


def with_spark(check, sql, settings=None, ordered=False):
    plan = check.mixed(sql, {**EXPRESSION, **(settings or {})}, ordered)
    assert plan.placement() is Placement.EXPRESSIONS
    return plan


def rows_sent(check, sql):
    answer = outcome.run(check.spark, sql, outcome.FERRO)
    return total(check.spark, answer.plan().calling_spark(), SPARK_ROWS)


JOIN = "SELECT id, name FROM facts f LEFT JOIN dims d ON"
OPERATORS = {
    "Project": "SELECT positive_only(id + 1) * 2, label FROM facts",
    "Filter": "SELECT * FROM facts WHERE positive_only(id + 1) % 9 = 0",
    "HashAggregate": "SELECT k, sum(positive_only(n)) FILTER (WHERE n > 0) FROM facts GROUP BY k",
    "BroadcastHashJoin": f"{JOIN} f.k = positive_only(d.k + 2L) AND {on_spark('n+region')} < 99",
    "BroadcastNestedLoopJoin": f"{JOIN} id < 50 AND positive_only(id + region + 1) = 12",
    "Sort": "SELECT id FROM facts SORT BY positive_only(9000 - id)",
    "Exchange": "SELECT id FROM facts ORDER BY positive_only(9000 - id)",
    "Expand": "SELECT count(DISTINCT positive_only(id + 1)), count(DISTINCT k) FROM facts",
    "Generate": "SELECT explode(array(id, positive_only(id + 1))) FROM facts",
}


@pytest.mark.parametrize("name", OPERATORS)
def test_the_operator_stays_in_ferro(check, name):
    plan = with_spark(check, OPERATORS[name], ordered=name == "Exchange")
    assert any(operator.name.endswith(name) for operator in plan.calling_spark())


def test_a_window_has_such_keys_and_arguments(check):
    window = "(PARTITION BY flaky(id % 7) ORDER BY positive_only(9000 - id))"
    assert with_spark(check, f"SELECT id, sum(flaky(n)) OVER {window} FROM facts").find("GpuWindow")


def test_both_sides_of_a_shuffled_join_have_such_keys(check, aqe):
    sql = f"{JOIN} positive_only(id + 1) = {on_spark('d.k * 70')}"
    assert with_spark(check, sql, {**aqe, **NO_BROADCAST}).find("GpuSortMergeJoin")


def test_the_plan_says_what_and_why(check):
    answer = outcome.run(check.spark, OPERATORS["Project"], outcome.FERRO)
    [project] = answer.plan().calling_spark()
    assert "Spark evaluates [positive_only((id#" in project.description
    assert project.description.endswith("positive_only is a user's function]")
    assert total(check.spark, [project], SPARK_ROWS) == 8000
    explained = outcome.run(check.spark, f"EXPLAIN FORMATTED {OPERATORS['Project']}", outcome.FERRO)
    assert "\nSpark evaluates: positive_only(" in explained.rows[0][0]


def test_strict_still_refuses(check):
    refusal = outcome.run(check.spark, OPERATORS["Project"], outcome.STRICT)
    assert refusal.is_refusal and "positive_only is a user's function" in refusal.message


def test_only_the_rows_that_reach_a_call_are_sent(check):
    assert (
        rows_sent(check, "SELECT id FROM facts WHERE id < 30 AND positive_only(30 - id) > 7") == 30
    )
    twice = "SELECT positive_only(id + 1) + 1, positive_only(id + 1) + 2 FROM facts"
    assert rows_sent(check, twice) == 8000
    assert rows_sent(check, "SELECT positive_only(id + 1) FROM range(0, 9e6, 1, 1) LIMIT 3") < 2000


def guarded(random, depth):
    """An integer expression with calls that throw on the rows that should not reach them."""
    value = f"(n - {random.randrange(1000)})"
    call = f"positive_only({value})"
    if depth == 0:
        return random.choice(["n", "id", on_spark(value)])
    other, another = guarded(random, depth - 1), guarded(random, random.randrange(depth))
    return random.choice(
        [
            f"IF({value} > 0, {call} + {other}, {another})",
            f"CASE WHEN n IS NULL THEN {other} WHEN {value} <= 0 THEN {another} ELSE {call} END",
            f"CASE WHEN {other} % 2 = 0 THEN 0 WHEN {value} > 0 THEN {call} END",
            f"coalesce(IF({value} > 0, NULL, nvl({other}, 1)), {call})",
            f"CAST((nvl({value}, 0) > 0 AND {call} > {other}) AS INT)",
            f"CAST((nvl({value}, 0) <= 0 OR {call} > {other}) AS INT)",
            f"(IF({value} > 0, {other}, NULL) - {call})",
            f"({call} DIV IF({value} > 0, 3, NULL))",
            f"greatest({other}, {another})",
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_branch_that_is_not_taken_is_not_evaluated(check, seed):
    random = Random(seed)
    columns = ", ".join(guarded(random, random.randint(1, 4)) for _ in range(6))
    with_spark(check, f"SELECT {columns} FROM facts WHERE id < 3000")


def test_lambdas_subqueries_collations_and_other_types(check):
    with_spark(
        check,
        """SELECT size(filter(array(id, -id), x -> x > 0 AND positive_only(x) > 9)) AS kept,
                  positive_only(id + (SELECT max(k) FROM dims)),
                  upper(label) COLLATE UTF8_LCASE = 'Item 7', parse_json(CAST(n AS STRING))::int,
                  try_add(positive_only(id + 1), 9223372036854775000)
           FROM facts WHERE id < 900""",
    )


def test_large_results_come_back_in_parts(check):
    text = "format_string('%100000s', IF(id % 3 = 0, label, NULL))"
    with_spark(check, f"SELECT sum(length(IF(k > 5, {text}, ''))) FROM facts WHERE id < 500")


@pytest.mark.parametrize(
    ("columns", "condition"),
    [
        ("positive_only(1500 - id)", "FAILED_EXECUTE_UDF"),
        ("IF(id > 1200, positive_only(1500 - id), 0), 1 DIV (1600 - id)", "FAILED_EXECUTE_UDF"),
        ("positive_only(1500 - id), 1 DIV (1400 - id)", "DIVIDE_BY_ZERO"),
        ("1 DIV (1500 - id), positive_only(1500 - id)", "DIVIDE_BY_ZERO"),
        ("IF(1 DIV (1500 - id) = 0, positive_only(1600 - id), 0)", "DIVIDE_BY_ZERO"),
    ],
)
def test_the_first_error_is_raised_unchanged(check, columns, condition):
    sql = f"SELECT {columns} FROM range(0, 2000, 1, 1)"
    expected = outcome.run(check.spark, sql, outcome.SPARK)
    assert expected.condition == condition
    assert_same(expected, outcome.run(check.spark, sql, outcome.FERRO))


def test_a_limit_hides_a_later_failure(check):
    with_spark(check, "SELECT id FROM range(0, 2000, 1, 1) WHERE positive_only(9 - id) > 0 LIMIT 9")


def test_an_exception_that_does_not_repeat_is_not_lost(check):
    session.jvm(check.spark).System.setProperty("user.flaky", "")
    got = outcome.run(check.spark, "SELECT flaky(id) FROM range(0, 9, 1, 1)", outcome.FERRO)
    assert isinstance(got, Failure) and "only this once" in got.message


@pytest.mark.parametrize(
    ("sql", "operator"),
    [
        ("SELECT transform(array(k), x -> x + rand(7)) FROM facts WHERE n > 5", "Project"),
        ("SELECT id, CAST(n AS STRING) COLLATE UNICODE FROM facts", "Project"),
        (
            "SELECT id FROM facts f LEFT SEMI JOIN dims d ON f.k = d.k AND flaky(n + region) > 9",
            "BroadcastHashJoin",
        ),
    ],
    ids=["nondeterministic", "collated", "semi_join"],
)
def test_the_operator_stays_on_spark(check, sql, operator):
    assert check.mixed(sql, EXPRESSION).on_spark() == [operator]


def test_a_session_variable_stays_on_spark(check):
    unfolded = "org.apache.spark.sql.catalyst.optimizer.ConstantFolding"
    check.spark.sql("DECLARE OR REPLACE VARIABLE step = 7")
    settings = {**EXPRESSION, "spark.sql.optimizer.excludedRules": unfolded}
    assert check.mixed("SELECT id + step FROM facts", settings).on_spark() == ["Project"]


def test_a_bad_constant_fails_before_any_row(check):
    sql = "SELECT from_unixtime(label, 'aa') FROM facts"
    expected = outcome.run(check.spark, sql, outcome.SPARK)
    assert "DATETIME_PATTERN_RECOGNITION" in expected.condition
    assert_same(expected, outcome.run(check.spark, sql, {**outcome.FERRO, **EXPRESSION}))


ROWS = "(SELECT id, label, input_file_block_start() AS p FROM facts)"  # Spark's projection


@pytest.mark.parametrize(
    ("sql", "operator", "in_ferro"),
    [
        (f"SELECT * FROM {ROWS} WHERE id + p > 7", "Filter", False),
        (
            f"SELECT * FROM {ROWS} WHERE upper(label) || p || lower(label) LIKE '%7%'",
            "Filter",
            True,
        ),
        (f"SELECT count(*) FROM {ROWS} WHERE id + p > 7", "Filter", True),
        ("SELECT id + 1 FROM facts", "Project", True),
        ("SELECT flaky(id) + 1 FROM facts", "Project", False),
        ("SELECT flaky(id), upper(label) FROM facts", "Project", True),
        ("SELECT flaky(id) AS f FROM facts SORT BY f", "Project", True),
        (f"SELECT flaky(id + p) AS f FROM {ROWS} SORT BY f", "Project", False),
    ],
)
def test_small_islands_stay_on_spark(check, sql, operator, in_ferro):
    assert bool(check.mixed(sql, AUTO).find(f"Gpu{operator}")) == in_ferro


def test_strict_keeps_the_smallest_island(check):
    rules = "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation"
    settings = {**AUTO, "spark.sql.optimizer.excludedRules": rules}
    sql = "SELECT a + 1 FROM VALUES (1), (2) AS t(a)"
    check.in_ferro(sql, settings)
    assert not check.mixed(sql, settings).find("Gpu.*")
