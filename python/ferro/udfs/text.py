"""What Python does with a `str`."""

import string
import sys
from functools import cache
from types import NoneType

from ferro.udfs.program import Program, Uncompilable, Value, literal

_LENGTH = "CAST(length({0}) AS BIGINT)"
_IS_ASCII = "length({0}) = octet_length({0})"
_COUNT = (
    "CAST(length({0}) - length(replace({0}, {1}, '')) AS BIGINT) div CAST(length({1}) AS BIGINT)"
)


def consists_of(text: str, letters: str) -> str:
    return f"btrim({text}, {literal(letters)}) = ''"


def _is_all(letters: str) -> tuple[type, str]:
    return bool, f"CASE WHEN {_IS_ASCII} THEN {{0}} != '' AND {consists_of('{0}', letters)} END"


# By name and number of arguments, which are all strings. Python keeps what depends on its version
# of Unicode, and its rules for empty needles.
_METHODS: dict[tuple[str, int], tuple[type, str]] = {
    ("upper", 0): (str, f"CASE WHEN {_IS_ASCII} THEN upper({{0}}) END"),
    ("lower", 0): (str, f"CASE WHEN {_IS_ASCII} THEN lower({{0}}) END"),
    ("strip", 1): (str, "btrim({0}, {1})"),
    ("lstrip", 1): (str, "ltrim({1}, {0})"),
    ("rstrip", 1): (str, "rtrim({1}, {0})"),
    ("startswith", 1): (bool, "startswith({0}, {1})"),
    ("endswith", 1): (bool, "endswith({0}, {1})"),
    ("__contains__", 1): (bool, "contains({0}, {1})"),
    ("find", 1): (int, "CASE WHEN {1} != '' THEN CAST(instr({0}, {1}) - 1 AS BIGINT) END"),
    ("count", 1): (int, _COUNT),
    ("replace", 2): (str, "CASE WHEN {1} != '' THEN replace({0}, {1}, {2}) END"),
    ("isascii", 0): (bool, _IS_ASCII),
    ("isdigit", 0): _is_all(string.digits),
    ("isalpha", 0): _is_all(string.ascii_letters),
    ("isalnum", 0): _is_all(string.ascii_letters + string.digits),
    ("__len__", 0): (int, _LENGTH),
}


@cache
def _whitespace() -> str:
    return "".join(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))


def method(program: Program, name: str, text: Value, *arguments: Value) -> Value:
    if name.endswith("strip") and not arguments:
        arguments = (program.constant(_whitespace()),)
    if (name, len(arguments)) not in _METHODS:
        raise Uncompilable(f"it calls .{name} with {len(arguments)} arguments")
    kind, sql = _METHODS[name, len(arguments)]
    if not all(str in value for value in (text, *arguments)):
        return {}
    return program.value([(kind, sql.format(*(value[str] for value in (text, *arguments))))])


def letter(program: Program, text: Value, index: Value) -> Value:
    """`text[index]`."""
    if str not in text or int not in index:
        return {}
    at = _position(program, index[int], _LENGTH.format(text[str]))
    return program.value([(str, f"substring({text[str]}, {at}, 1)")])


def field(program: Program, text: Value, separator: Value, index: Value) -> Value:
    """`text.split(separator)[index]`."""
    if str not in text or str not in separator or int not in index:
        return {}
    count = program.step(f"{_COUNT.format(text[str], separator[str])} + 1L")
    at = _position(program, index[int], count)
    part = f"CASE WHEN {at} IS NOT NULL THEN split_part({text[str]}, {separator[str]}, {at}) END"
    return program.value([(str, part)])


def between(program: Program, text: Value, start: Value, stop: Value) -> Value:
    """`text[start:stop]`."""
    if str not in text or int not in start or int not in stop:
        return {}
    size = program.step(_LENGTH.format(text[str]))
    first, end = (
        program.step(
            f"CAST(CASE WHEN {at} < -{size} THEN 0L WHEN {at} < 0L THEN {at} + {size}"
            f" WHEN {at} > {size} THEN {size} ELSE {at} END AS INT)"
        )
        for at in (start[int], stop[int])
    )
    return program.value([(str, f"substring({text[str]}, {first} + 1, {end} - {first})")])


def printed(program: Program, value: Value) -> Value:
    """`str(value)`, except of a float."""
    forms: dict[type, str] = {
        str: "{0}",
        int: "CAST({0} AS STRING)",
        bool: "CASE WHEN {0} THEN 'True' WHEN NOT {0} THEN 'False' END",
        NoneType: "CASE WHEN {0} THEN 'None' END",
    }
    return program.value((str, forms[k].format(sql)) for k, sql in value.items() if k in forms)


def _position(program: Program, index: str, size: str) -> str:
    """Counted from 1, and null outside."""
    inside = f"{index} >= -{size} AND {index} < {size}"
    return program.step(
        f"CASE WHEN {inside} THEN CAST(IF({index} < 0L, {index} + {size}, {index}) + 1L AS INT) END"
    )
