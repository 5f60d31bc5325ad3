"""The format of integration-tests/cases, which docs/testing.md describes."""

import re
from dataclasses import dataclass, field

from testkit.session import parse_setting

_DIRECTIVE = re.compile(r"--\s*(conf|table|query|fallback)(?::\s*(.*?))?\s*")


@dataclass(frozen=True)
class Query:
    sql: str
    ordered: bool = False
    error: str | None = None  # the condition that plain Spark raises
    fallback: str | None = None  # words of the reason why Ferro leaves a part to Spark

    def __str__(self) -> str:
        kind = f": error {self.error}" if self.error else ": ordered" if self.ordered else ""
        fallback = f"-- fallback: {self.fallback}\n" if self.fallback else ""
        return f"-- query{kind}\n{fallback}{self.sql};"


@dataclass
class Case:
    settings: dict[str, str] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)
    queries: list[Query] = field(default_factory=list)

    def __str__(self) -> str:
        settings = [f"-- conf: {key}={value}" for key, value in self.settings.items()]
        tables = [f"-- table: {name}\n{sql};" for name, sql in self.tables.items()]
        return "\n".join([*settings, *tables, *map(str, self.queries)])


def parse(text: str) -> Case:
    """Reads a case. A statement ends at a line that ends with a semicolon."""
    case = Case()
    pending: dict[str, str] = {}
    statement: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if directive := _DIRECTIVE.fullmatch(line):
                name, argument = directive[1], directive[2] or ""
                if statement or name in pending:
                    raise ValueError("the directive before this one has no finished statement")
                if name == "conf":
                    case.settings.update([parse_setting(argument)])
                else:
                    pending[name] = argument
            elif line.strip() and not line.startswith("--"):
                statement.append(line)
                if line.rstrip().endswith(";"):
                    _add(case, pending, "\n".join(statement).rstrip()[:-1])
                    pending, statement = {}, []
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    if pending or statement:
        raise ValueError("the last statement has no semicolon")
    return case


def _add(case: Case, directives: dict[str, str], sql: str) -> None:
    if directives.keys() == {"table"}:
        case.tables[directives["table"]] = sql
        return
    if directives.keys() - {"fallback"} != {"query"}:
        raise ValueError("a statement needs either `-- table: NAME` or `-- query` before it")
    kind = re.fullmatch(r"|(ordered)|error (\S+)", directives["query"])
    if kind is None:
        raise ValueError(f"unknown kind of query: {directives['query']}")
    case.queries.append(Query(sql, bool(kind[1]), kind[2], directives.get("fallback")))
