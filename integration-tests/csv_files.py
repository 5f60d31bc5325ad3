"""Random CSV files with the options to read them: mostly sound, often dirty, sometimes noise."""

from dataclasses import dataclass
from random import Random

_INTEGERS = "0 -0 +7 007 127 128 -129 32768 2147483648 -9223372036854775808 1.0 1e2 - ٤٢"
_FLOATS = "1.5 -0.0 .5 1. 1e-7 1E400 0x1p3 2.5d 1f NaN nan -NaN Inf -Inf inf +Infinity 1e 0.1e39"
_DECIMALS = f"1.005 -0.004 99.995 999.99 .5 1. . 1,234.5 1e2 1.2.3 00012 {'9' * 28}.{'5' * 11}"
_DATES = (
    "2021-03-14 2020-02-30 2021-3-4 2021 0001-01-01 +12021-01-01 14/03/2021 2021-03-14T1 GMT2021"
)
_TIMES = """2021-03-14T02:30:00 2021-11-07T01:30:00.123456Z 2021-11-07T01:30:00+05:30 2021-11-07
    2021-11-07T01:30:00EST 2021-11-07T01:30:00GMT+1 2021-11-07T25:00 14/03/2021 +300000-01-01"""
_WORDS = ["a", "b c", "é日本", "N/A", "\\N", "x\\y", "it's", 'a"b', "a,b;c|d", "#", "a\\", "\ufffd"]
VALUES = {
    "STRING": _WORDS,
    "BINARY": _WORDS,
    "BOOLEAN": ["true", "FALSE", "True", "t", "1", "falſe"],
    **{kind: _INTEGERS.split() for kind in ("TINYINT", "SMALLINT", "INT", "BIGINT")},
    **{kind: _FLOATS.split() for kind in ("FLOAT", "DOUBLE")},
    **{f"DECIMAL({digits})": _DECIMALS.split() for digits in ("4,2", "18,0", "38,10")},
    "DATE": _DATES.split(),
    **{kind: _TIMES.split() for kind in ("TIMESTAMP", "TIMESTAMP_NTZ")},
    "INTERVAL DAY": ["INTERVAL '3' DAY", "3", "", "", "", ""],
}
# An option is left out about as often as it has `None`.
OPTIONS = {
    "header": [None, "true"],
    "sep": [None, None, ";", "\t", "|", " "],
    "quote": [None, None, None, "'", ""],
    "escape": [None, None, '"', '"', ""],
    "comment": [None, "#"],
    "nullValue": [None, None, "N/A", "\\N"],
    "emptyValue": [None, None, None, "7"],
    "nanValue": [None, "nan"],
    "positiveInf": [None, "inf"],
    "ignoreLeadingWhiteSpace": [None, None, "true"],
    "ignoreTrailingWhiteSpace": [None, None, "true"],
    "dateFormat": [None, None, "dd/MM/yyyy"],
    "timestampFormat": [None, None, "yyyy-MM-dd['T'HH:mm:ss[.SSSSSS][XXX]]"],
    "timestampNTZFormat": [None, None, "dd/MM/yyyy"],
    "enableDateTimeParsingFallback": [None, None, "true", "false"],
    "timeZone": [None, "America/New_York"],
    "lineSep": [None, None, None, None, "\n", "\r", "\r\n", "~"],
    "mode": [None, None, None, "DROPMALFORMED"],
    "unescapedQuoteHandling": [None, None, None, "STOP_AT_CLOSING_QUOTE", "SKIP_VALUE"],
    "columnPruning": [None, None, None, "false"],
}


@dataclass(frozen=True)
class CsvFile:
    types: list[str]
    options: dict[str, str]
    data: bytes


def random_file(random: Random, lines: int) -> CsvFile:
    types = random.choices([*VALUES, *["STRING"] * 8], k=random.choice([1, 2, 3, 4, 6]))
    drawn = {name: random.choice(choices) for name, choices in OPTIONS.items()}
    options = {name: value for name, value in drawn.items() if value is not None}
    if "ignoreLeadingWhiteSpace" in options:  # Ferro takes only one value for both then.
        options["emptyValue"] = options.get("nullValue", "")
    ends = [options["lineSep"]] if "lineSep" in options else ["\n", "\n", "\r\n", "\r"]
    *whole, last = (_line(random, types, options) for _ in range(lines))
    # A blank first field then fails the whole query, on both engines.
    if "ignoreTrailingWhiteSpace" in options and "ignoreLeadingWhiteSpace" not in options:
        *whole, last = (line.lstrip(" \t\x01\0") for line in [*whole, last])
    text = "".join(line + random.choice(ends) for line in whole)
    text = random.choice(["", "\ufeff"]) + text + random.choice(["", last])
    return CsvFile(types, options, text.encode(errors="surrogateescape"))


def random_records(random: Random, count: int) -> CsvFile:
    """For `multiLine`. A record is seldom noise, as Spark's reader takes all that follows one."""
    types = random.choices([*VALUES, *["STRING"] * 12], k=random.choice([1, 2, 3, 6]))
    drawn = {name: random.choice(choices) for name, choices in OPTIONS.items()}
    refused = ("ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "lineSep")
    options = {name: it for name, it in drawn.items() if it is not None and name not in refused}
    options.update(multiLine="true", escape=options.get("escape") or "\\")
    quote, escape = options.get("quote", '"'), options["escape"]

    def field(kind: str) -> str:
        if not quote or random.random() < 0.5:
            return random.choice([*VALUES[kind], ""])
        parts = random.choices(
            [*VALUES[kind], "\n", "\r\n", "\r", quote, "\udcff"], k=random.randrange(4)
        )
        return (
            quote
            + "".join(escape + c if c in (quote, escape) else c for c in "".join(parts))
            + quote
        )

    def record() -> str:
        chance = random.random() * count
        if chance < 1:
            return _line(random, types, options) + random.choice(["", "\r", "\n"])
        kinds = types if chance > 20 else random.choices(types, k=random.randrange(8))
        return options.get("sep", ",").join(map(field, kinds))

    end = random.choice(["\n", "\r\n"])
    records = [random.choice(["first", "# note"]), *(record() for _ in range(count))]
    text = random.choice(["", "\ufeff"]) + end.join(records) + random.choice(["", end])
    return CsvFile(types, options, text.encode(errors="surrogateescape"))


def _line(random: Random, types: list[str], options: dict[str, str]) -> str:
    separator, chance = options.get("sep", ","), random.random()
    if chance < 0.05:
        return random.choice(["", " ", "\t\x01", "# note", " # note"])
    if chance < 0.25:
        marks = [*[separator, '"'] * 4, "'", "\\", "\\", " ", "\x01", "a", "1", "\udcc3", "\udcff"]
        # Spark's answer for a line of only separators and blanks depends on the line before it.
        noise = random.choices([*marks, "\0"] if chance < 0.06 else marks, k=random.randint(0, 9))
        noise.insert(random.randint(0, len(noise)), random.choice("a1"))
        return "".join(noise)
    kinds = types if chance < 0.9 else random.choices(types, k=random.randint(1, len(types) + 2))
    fields = [_field(random, kind, options) for kind in kinds]
    return separator.join(fields if "".join(fields).strip() else [*fields[1:], "1"])


def _field(random: Random, kind: str, options: dict[str, str]) -> str:
    text = random.choice(VALUES[kind] if random.random() < 0.8 else ["", "", " ", *_WORDS])
    quote, escape = options.get("quote", '"'), options.get("escape", "\\")
    if quote and random.random() < 0.35:
        escaped = "".join(escape + c if c in (quote, escape) else c for c in text)
        text = quote + escaped + quote
    return random.choice([*[""] * 9, " "]) + text + random.choice([*[""] * 9, " "])
