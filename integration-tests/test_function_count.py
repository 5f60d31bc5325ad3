"""Each function that the support page counts as Ferro's own is tested."""

import ast
import re
from pathlib import Path

import pytest

from differential.forms import FORMS
from differential.queries import Queries  # noqa: F401 (it brings in every module of forms)
from testkit import cases, session

HERE = Path(__file__).parent
KEYWORDS = {"and", "between", "case", "div", "ilike", "in", "like", "not", "or", "rlike", "when"}


@pytest.fixture(scope="module")
def counted(spark):
    names = list(session.jvm(spark).io.ferro.BuiltInFunctions.inKernels())
    assert {"abs", "sum", "rank", "+"} <= set(names)
    return names


def missing(names, texts, after_name):
    text = "\n".join(texts).lower()

    def pattern(name):
        if not name[0].isalpha():
            return rf"(?<![<>=!|]){re.escape(name)}(?![<>=!|])"
        return rf"\b{name}\b" + ("" if name in KEYWORDS else after_name)

    return [name for name in names if not re.search(pattern(name), text)]


def test_each_is_in_a_case_that_runs_wholly_in_ferro(counted):
    files = [cases.parse(path.read_text(encoding="utf-8")) for path in HERE.glob("cases/*.sql")]
    queries = [query.sql for case in files for query in case.queries if not query.fallback]
    assert not missing(counted, queries, r"\(")


def test_each_is_in_the_differential_tester(counted):
    """In a template or, for aggregates, windows and generators, in a string of its code."""
    nodes = [
        node
        for path in HERE.glob("differential/*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    ]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    texts = [text for text in constants if isinstance(text, str)]
    texts += [text for forms in FORMS.values() for form in forms for text in form.templates]
    assert not missing(counted, texts, "")
