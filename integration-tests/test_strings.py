"""String functions on random and on extreme inputs, many expressions to a query.

FERRO_FUZZ_ROUNDS is the number of seeds. docs/strings.md describes the longer runs.
"""

import os
import subprocess
from pathlib import Path
from random import Random

import pytest
from py4j.protocol import Py4JJavaError

import versions
from checks import assert_same
from differential.values import quoted
from strings import documents, patterns, urls
from testkit import outcome, session
from testkit.outcome import Answer

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))
each_seed = pytest.mark.parametrize("seed", range(ROUNDS))

# Compiling hundreds of expressions would take Spark longer than evaluating them.
INTERPRETED = {"spark.sql.codegen.factoryMode": "NO_CODEGEN"}


@pytest.fixture
def agree(spark, tmp_path):
    """Asserts that both engines give the same for each expression of `s`, on each of some texts."""
    own = session.fork(spark)

    def compare(texts, expressions):
        rows = ", ".join(f"({number}, X'{text.hex()}')" for number, text in enumerate(texts))
        table = f"SELECT /*+ COALESCE(1) */ id, string(b) AS s FROM VALUES {rows} AS t(id, b)"
        session.create_table(own, "texts", table, tmp_path)
        expressions = versions.in_kernels(own, expressions, "texts")
        # As bytes, since Python would hide a difference in invalid UTF-8.
        columns = (f"binary(string({e})) AS c{number}" for number, e in enumerate(expressions))
        sql = f"SELECT id, {', '.join(columns)} FROM texts"
        expected = outcome.run(own, sql, {**outcome.SPARK, **INTERPRETED})
        got = outcome.run(own, sql, outcome.STRICT)
        assert isinstance(expected, Answer), expected
        assert isinstance(got, Answer), got
        assert len(expected.rows) == len(texts)
        differences = {
            expression: (texts[wants[0]][:200], shown(want), shown(have))
            for wants, haves in zip(sorted(expected.rows), sorted(got.rows), strict=True)
            for expression, want, have in zip(expressions, wants[1:], haves[1:], strict=True)
            if want != have
        }
        assert not differences, "\n".join(f"{e}: {found}" for e, found in differences.items())

    return compare


def shown(value):
    return value and bytes.fromhex(value)[:200]


def compiled(spark, pattern):
    """The groups of a pattern and its program, or None if Ferro refuses it."""
    jvm = session.jvm(spark)
    try:
        regex = jvm.io.ferro.expr.regex.Regex(pattern)
        groups = list(range(1, min(regex.groupCount(), 9) + 1))
        return groups, regex.program(jvm.PythonUtils.toSeq(groups))
    except Py4JJavaError as error:
        assert error.java_exception.getClass().getSimpleName() == "Unsupported", pattern
        return None


def marking(pattern, groups, position=1):
    """An expression that shows each match and its groups."""
    marks = "|".join(f"${group}" for group in [0, *groups])
    return f"regexp_replace(s, {quoted(pattern)}, '<{marks}>', {position})"


@each_seed
def test_random_patterns(spark, agree, seed):
    random = Random(seed)
    drawn = {pattern: compiled(spark, pattern) for pattern in map(patterns.pattern, [random] * 200)}
    supported = {pattern: result[0] for pattern, result in drawn.items() if result}
    assert len(supported) > len(drawn) / 2
    expressions = []
    for pattern, groups in supported.items():
        text, group = quoted(pattern), random.choice([0, *groups])
        others = [
            f"regexp_extract(s, {text}, {group})",
            f"regexp_extract_all(s, {text}, {group})",
            f"split(s, {text}, {random.randint(-1, 3)})",
            f"regexp_instr(s, {text})",
            f"regexp_replace(s, {text}, '')",
            marking(pattern, groups, random.randint(2, 4)),
        ]
        expressions += [marking(pattern, groups), random.choice(others)]
    agree([b"", *(patterns.text(random) for _ in range(100))], expressions)


def test_patterns_that_backtrack_far(spark, agree):
    """Enough work that the matcher notes what it has tried, and more frames than it holds."""
    random = Random(0)
    texts = ["".join(random.choices("aaaaaab,é", k=150)) + end for end in ["", "c", "d"] * 3]
    hard = [
        *("(.*)c|(a)", "(.*?)d|b", "([^c]*),([^c]*)c|,", "((?:a|b|,|é)+)c|é", "[^c]*+d|a+"),
        *("([^b]|b,|bb)*?d|(a*)", "(?:(a+)|([^ac]))*d|", ".{0,90}c|b(.{2,}?),", "(.+,)+c|(?=b)"),
    ]
    expressions = [marking(pattern, compiled(spark, pattern)[0]) for pattern in hard]
    agree([text.encode() for text in texts], expressions)


def test_a_pattern_takes_time_linear_in_the_text(spark, tmp_path):
    """Java would overflow its stack on the last, and never finish the others."""
    own = session.fork(spark)
    session.create_table(own, "run", "SELECT repeat('a', 50000) AS s", tmp_path)
    endless = ["(a+)+?b", "((a|aa)+)+b", "a*a*a*a*b", "(.*a){9}b"]
    tests = [f"s RLIKE '{pattern}'" for pattern in endless]
    sql = f"SELECT {', '.join(tests)}, length(regexp_extract(s, '((a|b)*)$')) FROM run"
    assert outcome.run(own, sql, outcome.STRICT).rows == [[False] * len(endless) + [50000]]


@each_seed
def test_random_json(agree, seed):
    random = Random(seed)
    paths = sorted({"$", "", *(documents.path(random) for _ in range(100))})
    expressions = [f"get_json_object(s, {quoted(path)})" for path in paths]
    texts = [documents.document(random) for _ in range(400)]
    agree(texts, [*expressions, "json_array_length(s)", "json_object_keys(s)"])


def test_json_at_the_limits_of_jackson(agree):
    texts = [
        *("[" * depth + "]" * depth for depth in (1000, 1001)),
        *(f"[{sign}{'1' * digits}]" for sign in ("", "-") for digits in (1000, 1001)),
        *(f"[1.{'1' * digits}e1]" for digits in (998, 999)),
        *(form % ("1" * n) for form in ("[0.%s]", "[1.%s]", "1.%s") for n in (999, 1000, 1001)),
        *(f'[1, {{"{"é" * size}": 2}}]' for size in (50000, 50001)),
    ]
    paths = ["$", "$[0]", "$[*]"]
    agree([text.encode() for text in texts], [f"get_json_object(s, '{path}')" for path in paths])


def test_digests_at_each_place_in_a_block(agree):
    texts = [Random(size).randbytes(size) for size in range(260)]
    digests = ["md5(s)", "sha1(s)", "crc32(s)", *(f"sha2(s, {n})" for n in (224, 256, 384, 512))]
    agree(texts, [*digests, "base64(s)", "unbase64(base64(s))", "make_valid_utf8(s)"])


@each_seed
def test_random_encodings_and_words(agree, seed):
    random = Random(seed)
    alphabets = [
        "AQ+/= \n\u2003é",
        "09afFgz- ",
        "%%%+-0c3a9Ｆ٣é",
        "0189٣",
        "hwbpaRT1,",
        "aB1É😀ǅ٣'",
    ]
    texts = [
        "".join(random.choices(alphabet, k=random.choice([1, 2, 3, 4, 4, 6, 8, 20]))).encode()
        for alphabet in alphabets * 100
    ]
    expressions = [
        *("try_to_binary(s, 'base64')", "unhex(s)", "try_url_decode(s)", "url_encode(s)"),
        *("luhn_check(s)", "soundex(s)", "mask(s)", "mask(s, NULL, 'é', NULL, '*')", "quote(s)"),
        *("is_valid_utf8(s)", "find_in_set('h', s)", "find_in_set('', s)"),
    ]
    agree(texts + [patterns.text(random) for _ in range(100)], expressions)


@each_seed
def test_random_urls(agree, seed):
    random = Random(seed)
    parts = ["PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "PATH", "QUERY", "FILE", "REF"]
    expressions = [f"try_parse_url(s, '{part}')" for part in parts]
    texts = [urls.url(random) for _ in range(1500)]
    agree(texts, [*expressions, "try_parse_url(s, 'QUERY', 'k')"])


@each_seed
def test_random_edit_distances(agree, seed):
    random = Random(seed)
    sizes = [0, 1, 2, 5, 9, 9, 10, 200, 201]
    words = ["".join(random.choices("aaabé😀", k=random.choice(sizes))) for _ in range(400)]
    texts = [f"{one},{other}".encode() for one, other in zip(words[::2], words[1::2], strict=True)]
    pair = "substring_index(s, ',', 1), substring_index(s, ',', -1)"
    limits = ["", *(f", {limit}" for limit in (-1, 0, 1, 3, 6, 100, 2**31 - 1))]
    agree(texts, [f"levenshtein({pair}{limit})" for limit in limits])


@pytest.mark.skipif(ROUNDS == 1, reason="only in a longer run, since it compiles the kernels again")
def test_the_kernels_stay_within_their_memory(spark, tmp_path):
    random, tests = Random(0), Path(__file__).parent
    json_path = session.jvm(spark).io.ferro.expr.JsonPath.apply
    programs = (compiled(spark, patterns.pattern(random)) for _ in range(300))
    records = {
        b"t": [patterns.text(random) * random.choice([1, 1, 1, 30]) for _ in range(20 * ROUNDS)],
        b"r": [result[1] for result in programs if result],
        b"d": [documents.document(random) for _ in range(200 * ROUNDS)],
        b"p": [json_path(path).encoded() for path in ["$", *map(documents.path, [random] * 99)]],
    }
    with (tmp_path / "records").open("wb") as file:
        for kind, items in records.items():
            file.writelines(kind + len(item).to_bytes(4, "little") + item for item in items)
    flags = "-std=c++20 -g -fwrapv -fno-strict-aliasing -fno-sanitize-recover=all".split()  # noqa: SIM905
    flags += ["-fsanitize=address,alignment,bounds,shift-exponent", f"-I{tests.parent / 'kernels'}"]
    program = tmp_path / "sanitized"
    subprocess.run(["g++", *flags, tests / "strings/sanitized.cpp", "-o", program], check=True)
    subprocess.run([program, tmp_path / "records"], check=True)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("try_parse_url(s, 'HOST')", "http://[::99999999999.1.1.1]"),
        ("try_cast(s AS DECIMAL(9, 2))", "0e2147483648"),
        ("string(double(s))", "2e23"),
        (r"regexp_replace(s, r'\b', '|')", "é e\u0301 é\u0301a"),
    ],
)
def test_what_depends_on_the_version_of_java(spark, expression, text):
    sql = f"SELECT {expression} FROM (SELECT repeat('{text}', int(id)) AS s FROM range(1, 2))"
    assert_same(outcome.run(spark, sql, outcome.SPARK), outcome.run(spark, sql, outcome.STRICT))
