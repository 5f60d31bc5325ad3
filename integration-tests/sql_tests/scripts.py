"""The files in Spark's `sql-tests/inputs`: their statements, and the settings that they assume."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from testkit import ROOT

FOLDER = ROOT / ".tools" / "sql-tests"

# What Spark's suite sets for the files in a folder of this name.
_FOLDER_SETTINGS = {
    "nonansi": {"spark.sql.ansi.enabled": "false"},
    "postgreSQL": {"spark.sql.legacy.interval.enabled": "true"},
    "timestampNTZ": {"spark.sql.timestampType": "TIMESTAMP_NTZ"},
}

_WHOLE = re.compile(r"^--QUERY-DELIMITER-START.*?$(.*?)^--QUERY-DELIMITER-END", re.M | re.S)
_COMMENTS = r"(?:\s|--.*\n|/\*(?s:.*?)\*/)*+"
_QUERY = re.compile(rf"{_COMMENTS}(\(|(select|with|values|from|table)\b)", re.I)
_WRITES = re.compile(r"\binsert\s+(into|overwrite)\b", re.I)
_ONLY_DESCRIBES = re.compile(rf"{_COMMENTS}(explain|desc|describe|show)\b", re.I)
_LEAVES_THE_WAREHOUSE = re.compile(r"`\w+://|\blocation\s+'|'path'\s+'", re.I)


@dataclass(frozen=True)
class Statement:
    number: int
    sql: str

    @property
    def is_query(self) -> bool:
        """Whether it can run twice. The others prepare what queries read."""
        return bool(_QUERY.match(self.sql)) and not _WRITES.search(self.sql)


@dataclass(frozen=True)
class Script:
    name: str
    settings: dict[str, str]
    statements: list[Statement]

    @property
    def queries(self) -> list[Statement]:
        return [statement for statement in self.statements if statement.is_query]

    def with_only(self, queries: list[Statement]) -> "Script":
        """Some of the queries, and all the other statements."""
        numbers = {query.number for query in queries}
        kept = [s for s in self.statements if s.number in numbers or not s.is_query]
        return replace(self, statements=kept)

    def after(self, lost: Statement) -> "Script":
        """What a new JVM must run, if the last one ended at this statement."""
        rest = self.with_only([query for query in self.queries if query.number > lost.number])
        return replace(rest, statements=[s for s in rest.statements if s != lost])

    def parts(self, most_queries: int) -> list["Script"]:
        queries = self.queries
        count = -(-len(queries) // most_queries)
        return [self.with_only(queries[part::count]) for part in range(count)]


def load(folder: Path, pattern: str = "") -> list[Script]:
    """The files whose path below `inputs` has a match of a regular expression."""
    inputs = folder / "inputs"
    if not inputs.is_dir():
        raise FileNotFoundError(f"{inputs} is missing: run `make tools`")
    names = sorted(path.relative_to(inputs).as_posix() for path in inputs.rglob("*.sql"))
    return [read(inputs, name) for name in names if re.search(pattern, name)]


def read(inputs: Path, name: str) -> Script:
    text = (inputs / name).read_text(encoding="utf-8")
    settings = {}
    for part in Path(name).parts:
        settings.update(_FOLDER_SETTINGS.get(part, {}))
    for line in re.findall(r"^--SET (.*)", text, re.M):
        for assignment in line.split(","):
            key, _, value = assignment.partition("=")
            settings[key.strip()] = value.strip()
    imports = re.findall(r"^--IMPORT (\S+)", text, re.M)
    texts = [*((inputs / other).read_text(encoding="utf-8") for other in imports), text]
    statements = [
        Statement(number, sql)
        for number, sql in enumerate((sql for each in texts for sql in split(each)), 1)
        if not _ONLY_DESCRIBES.match(sql) and not _LEAVES_THE_WAREHOUSE.search(sql)
    ]
    return Script(name, settings, statements)


def split(text: str) -> list[str]:
    """A statement ends at a semicolon that no backslash precedes, except between delimiters."""
    statements: list[str] = []
    for at, piece in enumerate(_WHOLE.split(text)):  # outside and inside delimiters, in turn
        code = re.sub(r"^[ \t]*--.*", "", piece, flags=re.M).strip()
        statements += [code.removesuffix(";")] if at % 2 else re.split(r"(?<!\\);", code)
    return [sql.strip() for sql in statements if not re.fullmatch(_COMMENTS, f"{sql}\n")]
