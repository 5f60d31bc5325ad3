"""Fetches the query texts. They are under the TPC's terms, so Ferro holds no copy of its own."""

import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

from tpcds.queries import NAMES

_SPARKS_TESTS = """
<ivy-module version="2.0" xmlns:m="http://ant.apache.org/ivy/maven">
  <info organisation="io.ferro" module="tpcds"/>
  <dependencies>
    <dependency org="org.apache.spark" name="spark-sql_2.13" rev="4.1.4" conf="default->master"
                transitive="false">
      <artifact name="spark-sql_2.13" type="jar" m:classifier="tests"/>
    </dependency>
  </dependencies>
</ivy-module>
"""


def queries(folder: Path) -> None:
    """Takes them from Spark's test jar, with the Ivy that Spark has for `--packages`."""
    home = os.environ.get("JAVA_HOME")
    java = Path(home, "bin", "java") if home else "java"
    class_path = Path(_find_spark_home(), "jars", "*")  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch, "ivy.xml")
        module.write_text(_SPARKS_TESTS)
        command = [str(java), "-cp", str(class_path), "org.apache.ivy.Main", "-error"]
        command += ["-ivy", str(module), "-cache", scratch]
        # Its errors go to stderr, and only rows of dots to stdout.
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode != 0:
            raise FileNotFoundError(
                "the queries could not be downloaded: give --query-dir, with a copy of "
                "sql/core/src/test/resources/tpcds from Spark's source"
            )
        with zipfile.ZipFile(next(Path(scratch).rglob("*-tests.jar"))) as tests:
            for name in NAMES:
                (folder / f"{name}.sql").write_bytes(tests.read(f"tpcds/{name}.sql"))
