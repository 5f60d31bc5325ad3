"""A few of Spark's own SQL query tests, and the runner's parts."""

import os
import time

import pytest

from sql_tests import scripts
from sql_tests.comparison import Result, Running, Verdict, run_script
from sql_tests.pool import Pool
from sql_tests.scripts import Script, Statement
from testkit.plan import Placement


def verdicts(spark, script):
    events = []
    run_script(spark, script, scripts.FOLDER, events.append)
    return [event for event in events if isinstance(event, Verdict)]


def script_of(*statements):
    return Script("made up", {}, [Statement(*item) for item in enumerate(statements, 1)])


@pytest.mark.parametrize("name", ["inner-join.sql", "null-propagation.sql"])
def test_a_file_of_sparks_agrees(spark, name):
    found = verdicts(spark, scripts.read(scripts.FOLDER / "inputs", name))
    assert not [str(verdict) for verdict in found if verdict.result is Result.DIFFERENT]
    assert any(verdict.placement is Placement.FERRO for verdict in found)


def test_each_kind_of_verdict(spark):
    script = script_of(
        "SELECT 1 DIV 0",
        "SELECT missing",
        "SELECT uuid() FROM range(2)",
        "SELECT '${spark.ferro.enabled}'",
    )
    results = [verdict.result for verdict in verdicts(spark, script)]
    assert results == [Result.SAME, Result.UNTOUCHED, Result.OPEN, Result.DIFFERENT]


def test_directives(tmp_path):
    (tmp_path / "base.sql").write_text("--SET a=0\nSELECT 'x\\;y'; -- why\nEXPLAIN SELECT 2;")
    (tmp_path / "main.sql").write_text(
        "--IMPORT base.sql\n--SET a = 1,b=2\n"
        "--QUERY-DELIMITER-START\nBEGIN SELECT 1; END;\n--QUERY-DELIMITER-END\n"
        "SELECT * FROM json.`scheme://elsewhere`;\n/* last */ (SELECT 3); -- done"
    )
    script = scripts.read(tmp_path, "main.sql")
    assert script.settings == {"a": "1", "b": "2"}
    assert [(statement.sql, statement.is_query) for statement in script.statements] == [
        ("SELECT 'x\\;y'", True),
        ("BEGIN SELECT 1; END", False),
        ("/* last */ (SELECT 3)", True),
    ]


def fragile_engine():
    def run(script, send):
        for query in script.queries:
            send(Running(query, on_ferro=True))
            if "crash" in query.sql:
                os._exit(1)
            if "hang" in query.sql:
                time.sleep(600)
            send(Verdict(script.name, query, Result.SAME))

    return run


def test_the_run_goes_on_after_a_crash_and_a_hang():
    found = []
    script = script_of("SELECT 1", "SELECT crash", "SELECT hang", "SELECT 4")
    Pool(fragile_engine, 1, time.monotonic() + 120, patience=2).run([script], found.append)
    assert [(verdict.result, verdict.detail) for verdict in found] == [
        (Result.SAME, ""),
        (Result.DIFFERENT, "The JVM crashed with Ferro on."),
        (Result.DIFFERENT, "The JVM hung with Ferro on."),
        (Result.SAME, ""),
    ]
