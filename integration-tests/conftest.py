import os
import shutil
import subprocess
from pathlib import Path

import pytest

import lake_tables
from checks import AQE_ON_AND_OFF, Checker
from sample_tables import TABLES
from testkit import outcome, session

# Compiling Datashader would take longer than drawing the tests' few shapes does.
os.environ["NUMBA_DISABLE_JIT"] = "1"


@pytest.fixture(scope="session")
def spark():
    spark = session.start({**session.TINY_DATA, **session.plugin()})
    yield spark
    spark.stop()


@pytest.fixture(scope="session")
def check(spark, tmp_path_factory):
    """A checker whose session has the sample tables."""
    own = session.fork(spark)
    own.conf.set("spark.ferro.enabled", "false")  # so that plain Spark writes the tests' files
    for name, sql in TABLES.items():
        session.create_table(own, name, sql, tmp_path_factory.mktemp(name))
    return Checker(own)


@pytest.fixture
def strict(check):
    """That session, with Ferro on and no fallback allowed."""
    with session.configured(check.spark, outcome.STRICT):
        yield check.spark
    check.spark.catalog.clearCache()


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    """Another JVM, which has Delta Lake and Iceberg."""
    with lake_tables.start(tmp_path_factory.mktemp("iceberg")) as process:
        yield process


@pytest.fixture(params=AQE_ON_AND_OFF, ids=["aqe", "no_aqe"])
def aqe(request):
    return request.param


@pytest.fixture(scope="session")
def user_classes(check, tmp_path_factory):
    """Gives the checker's session a jar of the classes in java/, as a user would."""
    folder = tmp_path_factory.mktemp("classes")
    sources = Path(__file__).with_name("java").rglob("*.java")
    spark_jars = session.jvm(check.spark).System.getProperty("java.class.path")
    subprocess.run(
        ["javac", "-encoding", "UTF-8", "-proc:none", "-cp", spark_jars, "-d", folder, *sources],
        check=True,
    )
    jar = tmp_path_factory.mktemp("jar") / "user.jar"
    Path(shutil.make_archive(jar, "zip", folder)).rename(jar)
    check.spark.sql(f"ADD JAR '{jar}'")
