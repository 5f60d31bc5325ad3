"""CSV files of many kinds, read as Spark reads them."""

import gzip
import os
from random import Random

import pytest

from checks import assert_same
from csv_files import random_file, random_records
from testkit import outcome, session
from testkit.plan import total

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))
ONE_TASK = {**session.ONE_SCAN_TASK, "spark.sql.files.maxPartitionBytes": "128m"}
PEOPLE = "id INT, name STRING, born DATE"


@pytest.fixture
def save(check, tmp_path):
    """Adds a file to the folder behind the view `saved`."""

    def save(data, schema=PEOPLE, name="a.csv", **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
        reader = check.spark.read.schema(schema).options(**options)
        reader.csv(str(tmp_path)).createOrReplaceTempView("saved")

    return save


def read(spark, sql="SELECT * FROM saved"):
    """Ferro's rows, which must be Spark's, and how many lines it left to Spark's parser."""
    got = outcome.run(spark, sql, {**ONE_TASK, **outcome.STRICT})
    assert_same(outcome.run(spark, sql, {**ONE_TASK, **outcome.SPARK}), got, ordered=True)
    [scan] = got.plan().find("GpuScan")
    return got.rows, total(spark, [scan], "lines parsed by Spark")


def test_a_file_as_a_spreadsheet_saves_it_needs_no_spark(check, save):
    text = (
        '\ufeff\r\nid;name;born\r\n1;"Zoë ""Z""; jr";1970-01-02\r\n\r\n2;Al\r\nx;;soon;4\r\n3;"";'
    )
    save(text.encode(), f"{PEOPLE}, _corrupt_record STRING", header=True, sep=";", escape='"')
    rows = [[1, 'Zoë "Z"; jr', 1, None], [2, "Al", None, "2;Al"], [*[None] * 3, "x;;soon;4"]]
    assert read(check.spark) == ([*rows, [3, None, None, None]], 0)


def test_odd_lines_keep_their_places(check, save):
    save(b'1,a\n2,"b"c\n3,d\n4,caf\xe9\n5,e\n', "id INT, name STRING")
    rows = [[1, "a"], [2, '"b"c'], [3, "d"], [4, "caf\ufffd"], [5, "e"]]
    assert read(check.spark) == (rows, 2)


def test_what_spark_writes_needs_no_spark(check, tmp_path):
    table = check.spark.table("every_type")
    flat = [
        f.name for f in table.schema if not f.dataType.typeName().endswith(("interval", "binary"))
    ]
    table.select(flat).coalesce(1).write.csv(str(tmp_path), mode="append", header=True)
    reader = check.spark.read.schema(table.select(flat).schema)
    reader.csv(str(tmp_path), header=True).createOrReplaceTempView("saved")
    rows, by_spark = read(check.spark)
    assert by_spark < len(rows) / 4


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
@pytest.mark.parametrize("is_declared", [False, True])
def test_splits_have_hadoops_lines(check, save, end, is_declared):
    text = end.join(f"{n},{'x' * (n * n % 23)}" for n in range(40))
    save(text.encode(), header=True, **({"lineSep": end} if is_declared else {}))
    small = {"spark.sql.files.maxPartitionBytes": "50", "spark.sql.files.openCostInBytes": "0"}
    check.in_ferro("SELECT id, name FROM saved", small, ordered=True)


def test_a_file_of_many_pieces_and_batches(check, save):
    lines = (f'{n},"a"b' if n % 9973 == 0 else f"{n},{'x' * (n % 29)}" for n in range(300_000))
    save("\n".join([*lines, "7," + "y" * 3_000_000]).encode(), "id INT, name STRING")
    sql = "SELECT count(*), sum(hash(id, name)) FROM saved"
    assert read(check.spark, sql)[1] == 32


def test_partitions_and_pruning(check, save):
    save(b"1,a,2020-01-01\n2\n", name="p=x/a.csv")
    save(b"", name="p=y/a.csv")
    save(b"bad,b,never\n", name="p=__HIVE_DEFAULT_PARTITION__/a.csv", mode="DROPMALFORMED")
    for columns in ("*", "name, p", "p", "count(*)"):
        check.in_ferro(f"SELECT {columns} FROM saved")
    check.in_ferro("SELECT id FROM saved WHERE p = 'x' AND id > 1")


def test_failing_fast(check, save):
    save(b"1,a,2020-01-01\n2,b,never\n3,c\n", mode="FAILFAST")
    check.raises("FAILED_READ_FILE", "SELECT * FROM saved")
    # Spark never meets a line after a limit, and forgives one that a filter drops first.
    assert read(check.spark, "SELECT * FROM saved LIMIT 1")[0] == [[1, "a", 18262]]
    assert read(check.spark, "SELECT * FROM saved WHERE id = 1") == ([[1, "a", 18262]], 2)


def test_a_header_that_must_match(check, save):
    save(b"id,name,born\n1,a,\n", header=True, enforceSchema=False)
    assert read(check.spark) == ([[1, "a", None]], 0)
    save(b"id,nom,born\n1,a,\n", header=True, enforceSchema=False)
    check.raises("FAILED_READ_FILE", "SELECT * FROM saved")


def test_a_blank_value_fails_only_in_the_first_line(check, save):
    save(b'1," "\n2,b\n', ignoreTrailingWhiteSpace=True)
    check.raises("FAILED_READ_FILE", "SELECT * FROM saved")
    check.raises("FAILED_READ_FILE", "SELECT id FROM saved")
    save(b'2,b\n1," "\n', ignoreTrailingWhiteSpace=True)
    assert read(check.spark) == ([[2, "b", None], [1, " ", None]], 1)


def test_a_date_that_only_the_legacy_parser_reads(check, save):
    save(b"1,a,2020-1-1\n", dateFormat="yyyy-MM-dd")
    policy = {"spark.sql.legacy.timeParserPolicy": "EXCEPTION"}
    check.raises("INCONSISTENT_BEHAVIOR_CROSS_VERSION", "SELECT * FROM saved", policy)


def test_files_that_go_to_sparks_reader(check, save, tmp_path):
    save(b'1,"a\nb",\r\n2,c\nd,\r\n3,e,\r\n', lineSep="\r\n")
    assert check.mixed("SELECT * FROM saved", ONE_TASK, ordered=True).find("GpuScan")
    (tmp_path / "a.csv").unlink()
    check.raises("FAILED_READ_FILE", "SELECT * FROM saved")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.csv.gz", {"lineSep": "~"}),
        ("a.csv", {"multiLine": True, "lineSep": "\n"}),
        ("a.csv", {"encoding": "ISO-8859-1"}),
        ("a.csv", {"sep": "||"}),
        ("a.csv", {"locale": "de"}),
        ("a.csv", {"nullValue": " ", "ignoreTrailingWhiteSpace": True}),
    ],
)
def test_what_falls_back(check, save, name, options):
    data = b'1,"a\xe9\nb",2020-01-01\n'
    save(gzip.compress(data) if name.endswith(".gz") else data, name=name, **options)
    assert not check.mixed("SELECT * FROM saved").find("GpuScan")


@pytest.mark.parametrize("seed", range(20 * ROUNDS))
def test_random_files(check, save, seed):
    random = Random(seed)
    file = random_file(random, lines=400)
    columns = [f"c{n}" for n in range(len(file.types))]
    fields = [f"{name} {kind}" for name, kind in zip(columns, file.types, strict=True)]
    fields.insert(random.randint(0, len(fields)), "_corrupt_record STRING")
    save(file.data, ", ".join(fields), **file.options)

    wanted = random.choice([columns, random.sample(columns, random.randint(1, len(columns)))])
    # Python would not get the bytes of a string, nor an interval of any size.
    shown = [
        f"hex(string({name}))" for name in [*wanted, *random.choice([[], ["_corrupt_record"]])]
    ]
    sql = f"SELECT {', '.join(shown)} FROM saved"
    print(file.options, fields, sql)
    expected = outcome.run(check.spark, sql, {**ONE_TASK, **outcome.SPARK})
    got = outcome.run(check.spark, sql, {**ONE_TASK, **outcome.STRICT})
    assert_same(expected, got, ordered=True)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_cells_of_many_lines_need_no_spark(check, save, name, end):
    cells = [
        '"Zoë ""Z""\nline two"',
        '"a\r\nb,\rc"',
        '5" disk',
        '""',
        '"\n"',
        '"' + "x\n" * 99 + '"',
    ]
    lines = [f"{n},{cells[n % 6]},1970-01-02" for n in range(40_000)]
    data = ("\ufeff" + end.join(["id,name,born", "", *lines, "7,last,"])).encode()
    data = gzip.compress(data, 1) if name.endswith(".gz") else data
    save(data, name=name, header=True, multiLine=True, escape='"', enforceSchema=False)
    rows, odd = read(check.spark, "SELECT id, name, born FROM saved WHERE id % 1001 < 8")
    assert (len(rows), odd) == (321, 1)


@pytest.mark.parametrize("seed", range(12 * ROUNDS))
def test_random_files_of_records(check, save, seed):
    random = Random(seed)
    file = random_records(random, count=300)
    columns = [f"c{n}" for n in range(len(file.types))]
    fields = [f"{name} {kind}" for name, kind in zip(columns, file.types, strict=True)]
    save(
        file.data, ", ".join([*fields, "_corrupt_record STRING"]), name="k=1/a.csv", **file.options
    )
    wanted = [*random.sample(columns, random.randint(1, len(columns))), "_corrupt_record", "k"]
    sql = f"SELECT {', '.join(f'hex(string({name}))' for name in wanted)} FROM saved"
    print(file.options, fields, sql)
    expected = outcome.run(check.spark, sql, {**ONE_TASK, **outcome.SPARK})
    got = outcome.run(check.spark, sql, {**ONE_TASK, **outcome.FERRO})
    assert_same(expected, got, ordered=True)
    assert got.plan().find("GpuScan")
