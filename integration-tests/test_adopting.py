"""`ferro.enable`, the dry run, and what Ferro says at start. One job serves most tests here."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import ferro
from testkit import ROOT, session

USERS_PLUGIN = "org.apache.spark.deploy.DriverTimeoutPlugin"  # which by default does nothing
USERS_EXTENSION = "com.example.Extensions"  # Spark only warns that it is missing


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """What adopting_job.py saw, and its log."""
    folder = tmp_path_factory.mktemp("job")
    for name in ("defaults.jar", "builder.jar"):
        with zipfile.ZipFile(folder / name, "w") as jar:
            jar.writestr("users-resource", "")
    defaults = {
        **session.TINY_DATA,
        "spark.ui.enabled": "false",
        "spark.jars": folder / "defaults.jar",
        "spark.plugins": USERS_PLUGIN,
        "spark.sql.extensions": USERS_EXTENSION,
    }
    (folder / "spark-defaults.conf").write_text("".join(f"{k} {v}\n" for k, v in defaults.items()))
    environment = {
        **os.environ,
        "FERRO_JAR": str(session.JAR.resolve()),
        "PYTHONPATH": os.pathsep.join([str(ROOT / "python"), *sys.path]),
        "SPARK_CONF_DIR": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    command = [sys.executable, Path(__file__).with_name("adopting_job.py"), folder / "builder.jar"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {**json.loads(done.stdout.splitlines()[-1]), "log": done.stderr}


def names(paths):
    return [Path(path).name for path in paths.split(",")]


def test_enable_runs_the_query_in_ferro(job):
    assert job["real"]["rows"] == job["plain"]["rows"]
    assert "GpuHashAggregate" in job["real"]["plan"] and job["real"]["has_library"]
    assert job["is_same_session"]


@pytest.mark.parametrize(("run", "jar"), [("dry", "defaults.jar"), ("real", "builder.jar")])
def test_enable_keeps_the_users_jars_plugins_and_extensions(job, run, jar):
    settings = job[run]["settings"]
    assert names(settings["spark.jars"]) == [jar, session.JAR.name] and job[run]["has_users_jar"]
    assert settings["spark.plugins"] == f"{USERS_PLUGIN},io.ferro.FerroPlugin"
    assert settings["spark.sql.extensions"] == f"{USERS_EXTENSION},io.ferro.FerroExtensions"


def test_enable_refuses_a_session_that_it_cannot_change(job):
    assert "without Ferro" in job["refusal"] and "spark.stop()" in job["refusal"]
    assert "dryRun=false" in job["dry_refusal"]


@pytest.mark.parametrize("start", ["getOrCreate", "create"])
def test_enable_refuses_spark_connect(start):
    builder = ferro.enable(SparkSession.builder).remote("local")
    with pytest.raises(ferro.FerroError, match="start the server"):
        getattr(builder, start)()


def test_enable_takes_only_a_builder(spark):
    with pytest.raises(TypeError, match="not a SparkSession"):
        ferro.enable(spark)


def test_a_dry_run_changes_nothing(job):
    plain, dry = job["plain"], job["dry"]
    assert (dry["rows"], dry["plan"]) == (plain["rows"], plain["plan"])
    assert not dry["has_library"]
    changed = {key for key, _ in dry["settings"].items() ^ plain["settings"].items()}
    of_any_start = re.compile(r"spark\.(app\.|driver\.port|\w+\.extraJavaOptions|ferro\.)")
    loads_ferro = {"spark.jars", "spark.plugins", "spark.sql.extensions"}
    assert {key for key in changed if not of_any_start.match(key)} == loads_ferro


def test_a_dry_run_counts_what_ferro_then_runs(job):
    final_plan = job["real"]["plan"].partition("== Initial Plan ==")[0]
    operators = re.findall(r"Gpu(?!ColumnarToRow)\w+", final_plan)
    assert f"{len(operators)} of {len(operators)} operators" in job["first_report"]


def test_a_dry_run_gives_the_most_frequent_reason_first(job):
    reasons = job["report"].partition("Would stay on Spark\n")[2].partition("\n\n")[0].splitlines()
    assert re.fullmatch(r" +2  .*no such operator \(2 SparkScriptTransformation\)", reasons[0])
    assert any("input file" in reason for reason in reasons[1:])
    assert job["log"].count(job["report"]) == 1


def test_a_dry_run_names_the_expressions_that_spark_would_evaluate(job):
    assert re.search(r"call Spark for an expression\n +1  .*XPathInt.*\(1 Project\)", job["report"])


def test_a_bad_set_is_refused_and_leaves_the_session_working(check):
    with pytest.raises(Exception, match="strict is 'perhaps', but it must be true or false"):
        check.spark.sql("SET spark.ferro.strict=perhaps")
    check.in_ferro("SELECT k + 1 FROM dims")
    assert check.spark.conf.get("spark.ferro.strict", None) != "perhaps"


def test_an_ignored_setting_warns_once(job):
    assert sorted(re.findall(r"spark\.ferro\.(\S+) is ignored: .* (\S+)", job["log"])) == [
        ("enable", "spark.ferro.enabled"),
        ("memroy.device", "spark.ferro.memory.device"),
        ("shuffle", "spark-submit"),
    ]


def test_one_line_says_how_ferro_started(job):
    (line,) = re.findall("Ferro runs on .*", job["log"])
    assert re.fullmatch(r"Ferro runs on (host|cuda).*, pool 2048 MiB, .*, shuffle resident", line)


@pytest.mark.parametrize("versions", [("3.4.1", "2.12.17"), ("5.0.1", "2.13.16"), ("4.1.4", "3.3")])
def test_the_wrong_spark_or_scala_is_refused(spark, versions):
    check = session.jvm(spark).io.ferro.Versions.check
    check("4.1.9", "2.13.20")
    with pytest.raises(Exception, match="this is Spark {} with Scala {}.*no jar".format(*versions)):
        check(*versions)
