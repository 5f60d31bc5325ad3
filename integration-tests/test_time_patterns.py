"""Random patterns, on text that they printed and on damaged copies of it."""

import os
import re
from random import Random

import pytest

from differential.values import quoted
from testkit import outcome, session

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))
ZONES = ["America/St_Johns", "UTC", "Africa/Monrovia", "Asia/Kathmandu"]
# One of each list at most, so that the pattern is one that Ferro takes.
LETTERS = [
    ["yy", "yyyy", "yyyy", "yyyyy"],
    ["M", "MM", "MM", "MMM", "MMMM"],
    ["d", "dd", "dd", "D", "DD", "DDD"],
    ["H", "HH", "HH", "h", "hh", "k", "KK"],
    ["m", "mm"],
    ["s", "ss"],
    ["S", "SSS", "SSSSSSS"],
    ["a", "dd", "MM"],
    ["X", "XX", "XXX", "XXXX", "XXXXX", "x", "xxx", "xxxx", "Z"],
]
SEPARATORS = ["", "", "-", " ", ":", "'T'", "."]


def random_pattern(random):
    parts = [random.choice(letters) for letters in LETTERS if random.random() < 0.7]
    pattern, open_sections = "@", 0
    for part in parts:
        if open_sections < 3 and random.random() < 0.15:
            pattern, open_sections = pattern + "[", open_sections + 1
        is_repeated = pattern[-1] == part[0]
        pattern += ("/" if is_repeated else random.choice(SEPARATORS)) + part
        if open_sections and random.random() < 0.5:
            pattern, open_sections = pattern + "]", open_sections - 1
    # Anywhere else, these could take so many digits that the time overflows.
    return pattern + random.choice(["", "", "/y", "/yyy"])


def damaged(random, text):
    at = random.randrange(len(text))
    new = random.choice(["", "", *"0012345679+-: ZpA"])
    changed = text[:at] + new + text[at + random.randint(0, 1) :]
    may_overflow = re.match(r"\D*[+-]\d{6}", changed)
    return text if may_overflow else random.choice([changed, changed, text[:at], text.swapcase()])


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_random_patterns(check, seed, tmp_path):
    random, spark = Random(seed), check.spark
    patterns = [random_pattern(random) for _ in range(30)]
    settings = {"spark.sql.session.timeZone": ZONES[seed % len(ZONES)]}
    instant = "timestamp_micros(xxhash64(id) % (2000000000000000L * (1 + id % 3 * 15)))"
    printed = ", ".join(f"date_format({instant}, {quoted(pattern)})" for pattern in patterns)
    printing = f"SELECT {printed} FROM range({seed * 12}, {seed * 12 + 12})"
    check.in_ferro(printing, settings)

    rows = outcome.run(spark, printing, {**settings, **outcome.SPARK}).rows
    rows += [[damaged(random, text) for text in row] for row in rows * 25]
    lines = tmp_path / "texts.csv"
    lines.write_text("\n".join(",".join([str(n), *row]) for n, row in enumerate(rows)))
    schema = ", ".join(["n INT", *(f"c{n} STRING" for n in range(len(patterns)))])
    with session.configured(spark, outcome.SPARK):
        spark.read.csv(str(lines), schema).createOrReplaceTempView("texts")
    parsed = ", ".join(f"try_to_timestamp(c{n}, {quoted(p)})" for n, p in enumerate(patterns))
    check.in_ferro(f"SELECT n, {parsed} FROM texts", settings)
