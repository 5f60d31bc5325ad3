"""`ferro report`, on the event logs of real jobs."""

import re
import shutil
import subprocess
import sys

import pytest

from checks import settings
from testkit import outcome, session
from testkit.process import spark_process

QUERIES = [
    "SELECT id % 7, sum(id) FROM range(300000) GROUP BY 1",
    "SELECT histogram_numeric(id, 3) FROM range(300000)",
]


def run_queries(spark, engine):
    for sql in QUERIES:
        outcome.run(spark, sql, engine)
    spark.stop()


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Without Ferro and rolling, with zstd; and with Ferro, as one plain file."""
    plain = {"spark.eventLog.compress": "false", "spark.eventLog.rolling.enabled": "false"}
    found = {}
    with spark_process() as process:
        for name, engine, form in (("spark", outcome.SPARK, {}), ("ferro", outcome.FERRO, plain)):
            folder = tmp_path_factory.mktemp(name)
            logging = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": str(folder)}
            process.start(settings(**logging, **form))
            process.call(run_queries, engine)
            (found[name],) = folder.glob("[!.]*")
    return found


def report(spark, log):
    return getattr(session.jvm(spark), "io.ferro.report.Report").of(str(log))


def shares(text):
    return [float(share) for share in re.findall(r"^ *([\d.]+)% +[\d.]+ s", text, re.MULTILINE)]


def test_a_job_without_ferro(spark, logs):
    command = [sys.executable, "-m", "ferro", "report", logs["spark"].name]
    text = subprocess.check_output(command, cwd=logs["spark"].parent, text=True)
    headline, able, unable, *_ = text.split("\n\n")
    assert re.fullmatch(r"\d+% of [\d.]+ s of task time was in operators that Ferro has.", headline)
    assert "HashAggregate" in able and "Range" in able and "Exchange" in able
    assert "ObjectHashAggregate: Ferro lacks histogram_numeric" in unable
    assert sum(shares(text)) == pytest.approx(100, abs=1)
    assert int(headline.partition("%")[0]) == pytest.approx(sum(shares(able)), abs=1)


def test_a_job_with_ferro(spark, logs):
    headline, ran, *others = report(spark, logs["ferro"]).split("\n\n")
    assert headline.endswith("Ferro ran.")
    assert ran.startswith("Ran in Ferro") and " HashAggregate" in ran
    assert "Ferro lacks histogram_numeric" in "".join(others)


def test_a_damaged_log_gives_what_it_has(spark, logs, tmp_path):
    lines = logs["ferro"].read_bytes().splitlines(keepends=True)
    (tmp_path / "cut").write_bytes(
        b"".join([*lines[:3], b"\xff{]\n", *lines[3:-2], lines[-2][:20]])
    )
    text = report(spark, tmp_path / "cut")
    assert "Damaged lines were skipped: 2." in text and "unfinished" in text
    assert shares(text) == shares(report(spark, logs["ferro"]))

    copy = shutil.copytree(
        logs["spark"], tmp_path / logs["spark"].name, ignore=shutil.ignore_patterns(".*")
    )
    (events,) = copy.glob("events_*")
    events.write_bytes(events.read_bytes()[:-1500] + bytes(range(256)))
    assert "unfinished" in report(spark, copy)


def test_what_is_no_log(spark, tmp_path):
    (tmp_path / "notes").write_text("hello\n")
    for name, cause in [("notes", "no events"), ("", "name one log"), ("lost", "does not exist")]:
        with pytest.raises(Exception, match=cause):
            report(spark, tmp_path / name)
