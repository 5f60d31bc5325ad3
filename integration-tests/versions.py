"""What a test may expect on a version of Spark other than the main one."""

import re
from contextlib import contextmanager

import pytest
from py4j.protocol import Py4JJavaError

from checks import assert_same
from testkit import session
from testkit.outcome import STRICT, Failure

IS_MAIN = session.SPARK == "4.1"

# The reasons for the further fallbacks that docs/deployment.md lists.
_FALLBACKS = {
    "3.5": r"on Spark 3\.5|expression (lower|lcase|initcap|encode|decode|stringdecode|parse_url"
    r"|json_array_length|json_object_keys) is not",
    "4.0": r"on Spark 4\.0",
    "4.2": r"on Spark 4\.2",
    "4.3": r"on Spark 4\.3",
}


@contextmanager
def skip_if_spark_cannot():
    try:
        yield
    except Py4JJavaError as error:
        if IS_MAIN:
            raise
        pytest.skip(
            f"plain Spark {session.SPARK} fails: {error.java_exception.getMessage()[:200].strip()}"
        )


def in_kernels(spark, expressions, table):
    """Those that this Spark knows, and that Ferro does not leave to it for a documented reason."""

    def stays(expression):
        try:
            spark.sql(f"SELECT {expression} FROM {table}")._jdf.queryExecution().executedPlan()
        except Py4JJavaError as error:
            reason = error.java_exception.getMessage()
            return not re.search(f"UNRESOLVED_ROUTINE|{_FALLBACKS[session.SPARK]}", reason)
        return True

    if IS_MAIN:
        return expressions
    with session.configured(spark, STRICT):
        kept = list(filter(stays, expressions))
    return kept or pytest.skip(f"on Spark {session.SPARK}, Ferro computes none of them")


def assert_agree(query, expected, got, fallback):
    """Whatever plain Spark answers or raises here, Ferro must too."""
    if isinstance(expected, Failure) and expected.exception == "java.lang.NullPointerException":
        pytest.skip(f"plain Spark {session.SPARK} crashes")
    assert_same(expected, got, query.ordered)
    if isinstance(expected, Failure) and "AnalysisException" in expected.exception:
        pytest.skip(f"plain Spark {session.SPARK} rejects it: {expected.condition}")
    if fallback is None:
        assert isinstance(got, Failure) or not got.plan().on_spark()
    else:
        assert query.fallback or re.search(_FALLBACKS[session.SPARK], fallback), fallback
