"""The expressions that the tester writes, as templates.

`{int}` is any expression of that kind, and `{T}` is of one kind throughout a template, from the
given list. `{=int}` is a literal, `{small}` an integer near zero, and other names are in CHOICES.
"""

from collections import defaultdict
from dataclasses import dataclass

from differential import nested_forms
from differential.values import FLOATS, INTEGERS, KINDS, NUMBERS, TIMES

CHOICES = {
    "digits": ["-3", "-1", "0", "1", "2", "2", "5", "12"],
    "compare": ["=", "<>", "<", "<=", ">", ">=", "<=>"],
    "not": ["", "NOT "],
    "like": ["'a%'", "'%b'", "'%a%'", "'_'", "'a_%'", "'%a%b%'", "'%'", "''", r"'a\\_b'", "'%é_'"],
    "side": ["BOTH", "LEADING", "TRAILING"],
    "period": ["'year'", "'quarter'", "'month'", "'week'"],
    "moment": ["'year'", "'month'", "'week'", "'day'", "'hour'", "'minute'", "'second'"],
    "interval": ["'1' DAY", "'-30' DAY", "'1' MONTH", "'-1' YEAR", "'14' MONTH"],
    "span": ["'1' DAY", "'25' HOUR", "'-90' MINUTE", "'0.5' SECOND"],
    "field": "year quarter month day dayofweek weekday dayofyear weekofyear".split(),  # noqa: SIM905
    "clock": ["hour", "minute", "second"],
}


@dataclass(frozen=True)
class Form:
    templates: list[str]  # one for each T
    raises: bool  # in ANSI mode, for some inputs


FORMS: dict[str, list[Form]] = defaultdict(list)  # by the kind of the result

# Their last bits may differ, so nothing is computed from them.
APPROXIMATE = [
    *(f"{name}({{double}})" for name in ("exp", "ln", "log10", "log2", "cbrt", "sin", "cos")),
    *("pow({double}, {double})", "atan2({double}, {double})"),
]


def _add(result: str, over: list[str], *templates: str, raises: bool = False) -> None:
    """`result` is a kind, or "T". Templates without `{T}` take an empty list."""
    for template in templates:
        variants = {kind: template.replace("T}", f"{kind}}}") for kind in over or [result]}
        if result == "T":
            for kind, variant in variants.items():
                FORMS[kind].append(Form([variant], raises))
        else:
            FORMS[result].append(Form(list(variants.values()), raises))


# Arithmetic
_add("T", NUMBERS, "({T} + {T})", "({T} - {T})", "({T} * {T})", "({T} % {T})", raises=True)
_add("T", NUMBERS, "pmod({T}, {T})", "negative({T})", "abs({T})", raises=True)
_add("T", NUMBERS, "try_add({T}, {T})", "try_subtract({T}, {T})", "try_multiply({T}, {T})")
_add("T", NUMBERS, "try_mod({T}, {T})")
_add("T", INTEGERS, "({T} & {T})", "({T} | {T})", "({T} ^ {T})", "(~ {T})")
_add("T", ["int", "bigint"], "shiftleft({T}, {int})", "shiftright({T}, {int})")
_add("bigint", [*INTEGERS, "decimal"], "({T} DIV {T})", raises=True)
_add("double", [*INTEGERS, *FLOATS], "({T} / {T})", raises=True)
_add("double", [*INTEGERS, *FLOATS], "try_divide({T}, {T})", "sqrt({T})", "sign({T})")
_add("decimal", ["decimal", *INTEGERS], "({decimal} / {T})", "({T} * {decimal})", raises=True)
_add("decimal", ["decimal", *INTEGERS], "try_divide({decimal}, {T})")

# Rounding
_add("T", [*INTEGERS, *FLOATS], "round({T}, {digits})", "bround({T}, {digits})", raises=True)
_add("decimal", [], "round({decimal}, {digits})", "bround({decimal}, {digits})", raises=True)
_add(
    "decimal", [], "floor({decimal})", "ceil({decimal})", "floor({decimal}, {digits})", raises=True
)
_add("bigint", FLOATS, "floor({T})", "ceil({T})")

# Comparison and logic
_add("boolean", KINDS, *["({T} {compare} {T})"] * 4, *["({T} {compare} {=T})"] * 3)
_add("boolean", NUMBERS, "({T} {compare} {int})", "({T} {compare} {double})")
_add("boolean", KINDS, "({T} IS {not}NULL)", "({T} {not}BETWEEN {=T} AND {T})")
_add("boolean", KINDS, "({T} {not}IN ({=T}, {T}))", "({T} {not}IN ({=T}, {=T}, {=T}))")
_add("boolean", KINDS, "({T} {not}IN (" + ", ".join(["{=T}"] * 24) + "))")  # becomes a set
_add("boolean", [], *["({boolean} AND {boolean})", "({boolean} OR {boolean})"] * 2)
_add("boolean", [], "(NOT {boolean})", "isnan({double})", "isnan({float})")

# Conditionals
_add("T", KINDS, "IF({boolean}, {T}, {T})", "coalesce({T}, {T}, {T})", "nullif({T}, {T})")
_add("T", KINDS, "CASE WHEN {boolean} THEN {T} WHEN {boolean} THEN {T} END")
_add("T", KINDS, "least({T}, {T})", "greatest({T}, {T}, {T})")
_add("T", FLOATS, "nanvl({T}, {T})")

# Casts
for _kind, _sources in {
    **{kind: [*NUMBERS, "boolean", "string", "string", "timestamp"] for kind in NUMBERS},
    "boolean": [*NUMBERS, "string"],
    "date": ["string", *TIMES],
    "timestamp": ["string", "int", *TIMES],
    "timestamp_ntz": ["string", *TIMES],
}.items():
    _target = "{decimal_type}" if _kind == "decimal" else _kind.upper()
    _add(_kind, _sources, *[f"CAST({{T}} AS {_target})"] * 2, raises=True)
    _add(_kind, _sources, *[f"try_cast({{T}} AS {_target})"] * 2)
_add("string", ["boolean", *NUMBERS, *TIMES], *["CAST({T} AS STRING)"] * 4)
_add("binary", [], "CAST({string} AS BINARY)")

# Strings
_add("T", ["string", "binary"], "concat({T}, {T})", "substring({T}, {small}, {small})")
_add("T", ["string", "binary"], "substring({T}, {int}, {int})", "substring({T}, {small})")
_add("string", [], "upper({string})", "lower({string})", "initcap({string})", "reverse({string})")
_add("string", [], "trim({string})", "ltrim({string})", "rtrim({string})")
_add("string", [], "trim({side} {string} FROM {string})", "repeat({string}, {small})")
_add("string", [], "left({string}, {small})", "right({string}, {small})")
_add("string", [], "lpad({string}, {small}, {string})", "rpad({string}, {small}, {string})")
_add("string", [], "replace({string}, {string}, {string})", "hex({binary})")
_add("string", [], "concat_ws({string}, {string}, {string})")
_add("string", [], "translate({string}, {=string}, {=string})")
_add("string", [], "substring_index({string}, {string}, {small})")
_add("int", ["string", "binary"], "length({T})", "octet_length({T})")
_add("int", [], "instr({string}, {string})", "locate({string}, {string}, {small})")
_add("int", [], "ascii({string})")
_add("boolean", [], *["({string} {not}LIKE {like})"] * 2, "contains({string}, {string})")
_add("boolean", [], "startswith({string}, {string})", "endswith({string}, {string})")

# Dates and times
_add("date", [], "date_add({date}, {small})", "date_sub({date}, {smallint})", "last_day({date})")
_add("date", [], "add_months({date}, {tinyint})", "trunc({date}, {period})")
_add("date", [], "({date} + INTERVAL {interval})")
_add("T", ["timestamp", "timestamp_ntz"], "({T} + INTERVAL {span})", "({T} - INTERVAL {interval})")
_add("timestamp", [], "date_trunc({moment}, {timestamp})", "timestamp_seconds({int})")
_add("int", TIMES, "{field}({T})", "{field}({T})", "{clock}({T})")
_add("int", [], "datediff({date}, {date})", "unix_date({date})")
_add("bigint", [], "unix_micros({timestamp})", "unix_seconds({timestamp})")

# Hashes
_add("int", KINDS, "hash({T})", "hash({T}, {string}, {decimal})")
_add("bigint", KINDS, "xxhash64({T})", "xxhash64({T}, {string}, {decimal})")

# Structs, arrays and maps
for _kind in KINDS:
    FORMS[_kind] += [Form(nested_forms.templates(_kind), raises=False)] * 2
