"""Runs one of Spark's suites under ScalaTest, in a JVM of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pyspark

from testkit import ROOT, session

FOLDER = ROOT / ".tools" / "spark-suites"
PACKAGE = "org.apache.spark.sql"
WHOLE_SUITE = "(the whole suite)"

# What Spark's build gives the JVM of its tests.
_OPENED = "lang lang.invoke lang.reflect io net nio util util.concurrent util.concurrent.atomic"
_JVM = [
    *("-ea", "-Xmx3g", "-Xss4m", "-XX:ReservedCodeCacheSize=256m", "-XX:+UseParallelGC"),
    "-XX:TieredStopAtLevel=1",
    *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in _OPENED.split()),
    *(
        f"--add-opens=java.base/sun.{name}=ALL-UNNAMED"
        for name in ("nio.ch", "nio.cs", "security.action", "util.calendar")
    ),
    *("-Dspark.testing=1", "-Dspark.ui.enabled=false", "-Dspark.ui.showConsoleProgress=false"),
    *("-Dspark.unsafe.exceptionOnMemoryLeak=true", "-Dfile.encoding=UTF-8"),
]
_ENVIRONMENT = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_TESTING": "1",
    "SPARK_SCALA_VERSION": "2.13",
    "PYSPARK_PYTHON": sys.executable,
}
FERRO = {
    "spark.plugins": "io.ferro.FerroPlugin",
    **{k: v for k, v in session.TINY_DATA.items() if k.startswith("spark.ferro.")},
    "spark.ferro.fallback": "auto",
}


@dataclass(frozen=True)
class Test:
    suite: str
    name: str
    failure: str | None


def run(suite: str, settings: session.Settings, names: Iterable[str] = ()) -> list[Test]:
    """Runs the named tests, or all. A suite that does not finish counts as one test that failed."""
    jars = [FOLDER / "classes", FOLDER / "jars/*", Path(pyspark.__path__[0], "jars/*"), session.JAR]
    with tempfile.TemporaryDirectory(prefix="ferro-suite-") as folder:
        properties = {"java.io.tmpdir": folder, "spark.test.home": pyspark.__path__[0], **settings}
        command = [
            *("java", *_JVM, *(f"-D{key}={value}" for key, value in properties.items())),
            *("-cp", os.pathsep.join(map(str, jars)), "org.scalatest.tools.Runner"),
            *("-oW", "-u", folder, "-s", f"{PACKAGE}.{suite}"),
            *(part for name in names for part in ("-t", name)),
        ]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | _ENVIRONMENT, capture_output=True, check=False
        )
        output = (done.stdout + done.stderr).decode(errors="replace")
        reports = list(Path(folder).glob("TEST-*.xml"))
        tests = [_test(suite, case) for report in reports for case in _cases(report)]
    if not tests or "ABORTED" in output:
        tests.append(Test(suite, WHOLE_SUITE, output[-4000:]))
    return tests


def _cases(report: Path) -> list[ElementTree.Element]:
    # A test's name or message may hold characters that XML forbids.
    text = report.read_text(encoding="utf-8", errors="replace")
    legal = "".join(c if c.isprintable() or c in "\n\t" else "?" for c in text)
    cases = ElementTree.fromstring(legal).iter("testcase")
    return [case for case in cases if case.find("skipped") is None]


def _test(suite: str, case: ElementTree.Element) -> Test:
    failure = case.find("failure")
    return Test(
        suite, case.attrib["name"], None if failure is None else (failure.text or "").strip()
    )
