"""JSON lines, compressed files of lines, and writing both CSV and JSON."""

import bz2
import gzip
import zlib
from pathlib import Path
from random import Random

import pytest

from test_json import damaged, random_type
from testkit import outcome, session
from testkit.plan import odd_rows
from written import contents

ONE_TASK = {**session.ONE_SCAN_TASK, "spark.sql.files.maxPartitionBytes": "128m"}
PEOPLE = "id INT, name STRING, _corrupt_record STRING"
LINES = {"csv": "{0},name {0}\n", "json": '{{"id": {0}, "name": "name {0}"}}\n'}
CODECS = {"gz": gzip.compress, "bz2": lambda data: bz2.compress(data, 1), "deflate": zlib.compress}


@pytest.fixture
def save(check, tmp_path):
    """Adds a file to the folder behind the view `saved`."""

    def save(name, data, schema=PEOPLE, **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
        reader = check.spark.read.schema(schema).options(**options)
        reader.load(str(tmp_path), name.split(".")[1]).createOrReplaceTempView("saved")

    return save


def numbered(kind, count):
    return "".join(map(LINES[kind].format, range(count))).encode()


@pytest.mark.smoke
@pytest.mark.parametrize("mode", ["PERMISSIVE", "DROPMALFORMED"])
def test_json_as_people_save_it(check, save, tmp_path, mode):
    lines = [
        '\ufeff{"id": 1, "name": "Zoë"}',
        "",
        "  \t",
        '[{"id": 2}, {"id": 3, "name": null}]',
        "[]",
        '{"id": "four", "name": {"a" : 1.50}} and more',
        "{'id': 5, 'name': 6.0}\r",
        '{"id": 7',
        "null",
        '{"name": [true], "other": {}}',
    ]
    save("p=1/a.json", "\n".join(lines).encode() + b'\n{"name": "caf\xe9"}', mode=mode)
    save("p=2/a.json", b"", mode=mode)
    for columns in ("*", "count(*)", "p", "hex(name)", "id, input_file_name()"):
        check.in_ferro(f"SELECT {columns} FROM saved", ONE_TASK, ordered=True)
    described = check.spark.read.json(str(tmp_path), PEOPLE).select("id", "_metadata")
    described.createOrReplaceTempView("described")
    check.in_ferro("SELECT * FROM described")


def test_only_odd_lines_visit_spark(check, save):
    save("a.json", numbered("json", 500) + b'\n{"id": "x"}\n')
    got = outcome.run(check.spark, "SELECT * FROM saved", outcome.STRICT)
    assert len(got.rows) == 501 and odd_rows(check.spark, got.plan()) == 1


@pytest.mark.skipif(session.SPARK == "3.5", reason="FAILFAST is left to Spark 3.5")
def test_json_that_fails_fast(check, save):
    save("a.json", b'{"id": 1}\n{"id": 2, "name": }\n', mode="FAILFAST")
    check.raises("FAILED_READ_FILE", "SELECT id, name FROM saved")
    check.in_ferro("SELECT id, name FROM saved LIMIT 1", ONE_TASK)
    check.in_ferro("SELECT id, name FROM saved WHERE id = 1", ONE_TASK)


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.smoke), *range(1, 6)])
def test_random_json(check, save, seed):
    random = Random(seed)
    columns = [random_type(random, random.randrange(3)) for _ in range(4)]

    def line():
        text = "{" + ",".join(f'"c{at}": {draw()}' for at, (_, draw) in enumerate(columns)) + "}"
        text = text.replace("\n", " ")
        is_damaged = random.random() < 0.1 and "ntz" not in str(columns)
        return damaged(random, text) if is_damaged else text

    schema = ", ".join(f"c{at} {sql}" for at, (sql, _) in enumerate(columns))
    save(
        "a.json",
        "\n".join(line() for _ in range(300)).encode(),
        f"{schema}, _corrupt_record STRING",
    )
    shown = ", ".join(f"hex(string(c{at}))" for at in random.sample(range(4), random.randint(1, 4)))
    small = {"spark.sql.files.maxPartitionBytes": "9000", "spark.sql.files.openCostInBytes": "0"}
    check.mixed(f"SELECT {shown}, _corrupt_record FROM saved", small, ordered=True)
    assert check.mixed("SELECT hash(c0 IS NULL) FROM saved").find("GpuScan")


def test_a_line_of_json_that_only_hadoop_finds_the_end_of(check, save):
    save("a.json", b'{"id": 1}\n{"id": 2, "name": "' + b"x" * (21 << 20) + b'"}\n{"id": 3}')
    assert check.mixed("SELECT id FROM saved", ONE_TASK, ordered=True).find("GpuScan")


@pytest.mark.parametrize(
    "options", [{"multiLine": True}, {"encoding": "UTF-8"}, {"dateFormat": "y"}]
)
def test_json_that_falls_back(check, save, options):
    save("a.json", numbered("json", 2), **options)
    assert not check.mixed("SELECT * FROM saved").find("GpuScan")


@pytest.mark.parametrize("kind", LINES)
@pytest.mark.parametrize("codec", [pytest.param("gz", marks=pytest.mark.smoke), "bz2", "deflate"])
def test_compressed_files(check, save, kind, codec):
    preamble = b"\xef\xbb\xbf" + b" \r\n" * 500 + (b"id,name\n" if kind == "csv" else b"")
    save(
        f"a b%.{kind}.{codec}",
        CODECS[codec](preamble + numbered(kind, 30_000) + b"odd"),
        header=True,
    )
    save(f"empty.{kind}.{codec}", CODECS[codec](b""), header=True)
    save(f"plain.{kind}", numbered(kind, 9), header=True)
    small = {"spark.sql.files.maxPartitionBytes": "20000", "spark.sql.files.openCostInBytes": "0"}
    check.in_ferro("SELECT count(*), sum(hash(id, name, _corrupt_record)) FROM saved", small)
    check.in_ferro("SELECT * FROM saved LIMIT 3", ONE_TASK)


@pytest.mark.parametrize("kind", LINES)
def test_a_compressed_file_that_is_cut_short(check, save, kind):
    save(f"a.{kind}.gz", gzip.compress(numbered(kind, 30_000))[:-999])
    check.raises(
        "FAILED_READ_FILE" if session.SPARK >= "4" else "", "SELECT count(name) FROM saved"
    )
    check.in_ferro("SELECT id FROM saved LIMIT 20000", ordered=True)


def written_by_both(spark, folder, sql, kind, ferro=outcome.STRICT, **options):
    """Asserts that both engines write the same bytes under the same names."""
    for name, engine in (("spark", outcome.SPARK), ("ferro", ferro)):
        with session.configured(spark, engine):
            spark.sql(sql).write.save(str(folder / name), kind, **options)

    def texts(name):
        files = sorted(path for path in Path(folder / name).rglob("part-*"))
        texts = [
            (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes())
            for file in files
        ]
        # The sort by partition leaves the order within each open.
        return sorted(b"".join(texts).splitlines()) if "partitionBy" in options else texts

    assert contents(folder / "ferro") == contents(folder / "spark")
    assert texts("ferro") == texts("spark")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        pytest.param("json", {}, marks=pytest.mark.smoke),
        ("json", {"ignoreNullFields": False, "lineSep": "\r\n", "compression": "gzip"}),
        ("json", {"timeZone": "Asia/Kolkata", "partitionBy": "a_boolean", "maxRecordsPerFile": 7}),
        pytest.param("csv", {"header": True}, marks=pytest.mark.smoke),
        ("csv", {"header": True, "partitionBy": "a_boolean", "maxRecordsPerFile": 7}),
        (
            "csv",
            {"sep": "\t", "nullValue": "\\N", "timestampFormat": "MMM d, y", "compression": "gzip"},
        ),
    ],
)
def test_writing_every_type(check, tmp_path, kind, options):
    names = [name for name in check.spark.table("every_type").columns if "interval" not in name]
    names = [name for name in names if kind == "json" or name != "a_binary"]
    nested = ", array(a_int, NULL) AS items, struct(a_string, map('k', a_double) AS m) AS r"
    sql = (
        f"SELECT {', '.join(names)}{nested * (kind == 'json')} FROM every_type ORDER BY id LIMIT 99"
    )
    written_by_both(check.spark, tmp_path, sql, kind, **options)


@pytest.mark.parametrize("seed", range(6))
def test_writing_random_text_as_csv(check, tmp_path, seed):
    random = Random(seed)

    def value():
        text = "".join(random.choices('aé,;"\\# \t\r\n\0', k=random.randrange(5))).encode()
        return random.choice([*[f"string(X'{text.hex()}')"] * 9, "string(NULL)", "string(X'e9')"])

    width, trims = seed % 3 + 1, seed % 2 == 0
    rows = ", ".join(f"({', '.join(value() for _ in range(width))})" for _ in range(400))
    session.create_table(
        check.spark, "words", f"SELECT /*+ COALESCE(1) */ * FROM VALUES {rows}", tmp_path
    )
    options = {"ignoreLeadingWhiteSpace": trims, "ignoreTrailingWhiteSpace": trims}
    options |= {"escape": random.choice('\\"'), "sep": random.choice(",;\t")}
    written_by_both(check.spark, tmp_path, "SELECT * FROM words", "csv", **options)


@pytest.mark.parametrize("kind", LINES)
def test_writing_no_rows_and_many(check, tmp_path, kind):
    rows = "SELECT id, repeat('x', id % 300) AS text FROM range(0, {}, 1, 1)"
    written_by_both(check.spark, tmp_path / "none", rows.format(0), kind, header=True)
    written_by_both(check.spark, tmp_path / "many", rows.format(100_000), kind, header=True)


@pytest.mark.parametrize(
    ("kind", "options"), [("csv", {"quoteAll": True}), ("json", {"pretty": True})]
)
def test_what_spark_writes_itself(check, tmp_path, kind, options):
    written_by_both(check.spark, tmp_path, "SELECT * FROM dims", kind, outcome.FERRO, **options)


def test_a_null_in_place_of_a_default_is_written(check):
    spark = session.fork(check.spark)
    with session.configured(spark, outcome.FERRO):
        spark.sql("CREATE TABLE defaulted (id BIGINT, n INT DEFAULT 7) USING json")
        spark.sql("INSERT INTO defaulted SELECT id, nullif(int(id), 1) FROM range(2)")
        assert sorted(map(list, spark.table("defaulted").collect())) == [[0, 0], [1, None]]
