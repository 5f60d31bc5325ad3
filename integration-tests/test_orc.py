"""ORC files that Spark, PyArrow and Ferro write, as each of them reads them."""

import os
import re
from random import Random

import pyarrow as pa
import pyarrow.orc
import pytest

from checks import assert_same
from testkit import outcome, session
from testkit.plan import total

ROUNDS = int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))

# Their numbers make each kind of run: short repeats, direct ones, patched ones and deltas.
LEAVES = {
    "id": "id",
    "flag": "id % 3 = 0",
    "tiny": "tinyint(id % 200 - 100)",
    "short": "smallint(id DIV 5)",
    "hashed": "xxhash64(id)",
    "outliers": "IF(id % 97 = 3, id * 1000000007, id % 13 - 4)",
    "far_outliers": "int(IF(id % 400 = 399, 2000000000, hash(id) % 7))",
    "falling": "int(5 - id * id % 1000000007)",
    "extremes": "IF(id % 2 = 0, 9223372036854775807, -9223372036854775808)",
    "single": "float(id / 7)",
    "real": "IF(id = 5, double('nan'), hash(id) / 3D)",
    "money": "CAST(hash(id) % 100000 / 100 AS DECIMAL(9, 2))",
    "wide": "CAST(xxhash64(id) DIV 10 * 10000000001.01234567 AS DECIMAL(38, 10))",
    "word": "concat('é', id % 17)",
    "text": "repeat(string(id), int(id % 4))",
    "long": "IF(id % 700 = 1, repeat(concat('€', id), 900), 'a')",
    "bytes": "unhex(hex(id))",
    "day": "date_add(DATE'1960-01-01', int(id))",
    "instant": "timestamp_micros(xxhash64(id) % 2000000000000000 DIV 1000 * IF(id%2 = 0, 1, 1000))",
    "around_1970": "timestamp_micros((id - 50) * 100001)",
    "wall": "CAST(timestamp_seconds(id) AS TIMESTAMP_NTZ)",
    "months": "make_ym_interval(0, int(id))",
}
NESTED = {
    "list": "transform(sequence(0, int(id % 4)), i -> nullif(concat('x', i * id), 'x2'))",
    "empty": "filter(array(id), i -> i % 9 = 0)",
    "pair": "named_struct('a', nullif(id % 5, 0), 'b', named_struct('c', array(id/3D), 'd', 1.5))",
    "lookup": "map(string(id), array(named_struct('d', date_add(DATE'2000-01-01', int(id)))))",
}


def rows(count):
    columns = [
        f"IF(pmod(hash(id, {at}), 9) < {at % 3 * 3}, NULL, {value}) AS {name}"
        for at, (name, value) in enumerate({**LEAVES, **NESTED}.items())
    ]
    return f"SELECT {', '.join(columns)}, nullif(id, id) AS nothing FROM range(0, {count}, 1, 2)"


def write(check, sql, path, engine, **options):
    with session.configured(check.spark, engine):
        check.spark.sql(sql).write.options(**options).orc(str(path))
    return f"orc.`{path}`"


def digest(table):
    """Of every value, without bringing them to Python."""
    columns = [*LEAVES, "list", "empty", "pair", "map_entries(lookup)", "nothing"]
    sums = [f"sum(hash(id, {column}))" for column in columns]
    return f"SELECT count(*), {', '.join(sums)} FROM {table}"


@pytest.mark.parametrize(
    "codec", [pytest.param("zstd", marks=pytest.mark.smoke), "none", "snappy", "zlib", "lz4"]
)
def test_each_reads_what_the_other_wrote(check, tmp_path, codec):
    options = {"compression": codec, "orc.stripe.row.count": 2500, "orc.compress.size": 4096}
    theirs = write(check, rows(9000), tmp_path / "spark", outcome.SPARK, **options)
    ours = write(check, rows(9000), tmp_path / "ferro", outcome.STRICT, **options)
    check.in_ferro(digest(theirs))
    check.in_ferro(digest(ours))
    assert_same(*(outcome.run(check.spark, digest(it), outcome.SPARK) for it in (theirs, ours)))

    def by_pyarrow(name):
        files = sorted((tmp_path / name).glob("*.orc"))
        return pa.concat_tables(map(pa.orc.read_table, files)).drop_columns("real").sort_by("id")

    assert by_pyarrow("ferro").equals(by_pyarrow("spark"))


def test_ferros_statistics_are_sparks(check, tmp_path):
    jvm, conf = session.jvm(check.spark), check.spark._jsc.hadoopConfiguration()

    def statistics(name, engine):
        write(check, f"SELECT /*+ COALESCE(1) */ * FROM ({rows(3000)})", tmp_path / name, engine)
        path = jvm.org.apache.hadoop.fs.Path(str(next((tmp_path / name).glob("*.orc"))))
        orc = jvm.org.apache.orc.OrcFile
        found = orc.createReader(path, orc.readerOptions(conf)).getStatistics()
        # Java counts a list's batches for its elements, and takes a second off some early times.
        texts = [it.toString() for it in found]
        return [
            without_size_and_sum(it) for it in texts if not re.search(r"Children|min: 19\S+ \d", it)
        ]

    def without_size_and_sum(text):
        words = text.split(" ")
        dropped = [at for at, word in enumerate(words) if word in ("bytesOnDisk:", "sum:")]
        return [it for at, it in enumerate(words) if at not in dropped and at - 1 not in dropped]

    ours, theirs = statistics("ferro", outcome.STRICT), statistics("spark", outcome.SPARK)
    assert ours == theirs


@pytest.mark.parametrize("writer", [outcome.SPARK, outcome.STRICT], ids=["spark", "ferro"])
def test_stripes_are_skipped_by_their_statistics(check, tmp_path, writer):
    sql = "SELECT id, lpad(id, 6, '0') s, date_from_unix_date(int(id)) d FROM range(0, 20480, 1, 1)"
    table = write(check, sql, tmp_path / "t", writer, **{"orc.stripe.row.count": 5120})
    for condition in ["id = 7000", "s > '020000'", "d IN (DATE'1970-01-03', DATE'1970-01-09')"]:
        sql = f"SELECT * FROM {table} WHERE {condition}"
        on_spark = outcome.run(check.spark, sql, outcome.SPARK)
        assert total(check.spark, on_spark.plan().find("Scan.*"), "number of output rows") <= 5120
        check.in_ferro(sql)


@pytest.fixture(scope="module")
def sample(check, tmp_path_factory):
    path = tmp_path_factory.mktemp("orc") / "sample"
    write(check, rows(300), path, outcome.SPARK, compression="none")
    return path


@pytest.mark.parametrize(
    ("schema", "runs_in_ferro"),
    [
        ("SHORT long, missing string, money decimal(20, 4), pair struct<q: int, A: long>", True),
        ("pair struct<q: int>, list array<string>", True),
        ("missing int", True),
        ("single double, id string", False),
        ("money decimal(5, 1), hashed int", False),
    ],
)
def test_another_schema_than_the_files(check, sample, schema, runs_in_ferro):
    check.spark.read.schema(schema).orc(str(sample)).createOrReplaceTempView("evolved")
    (check.in_ferro if runs_in_ferro else check.mixed)("SELECT * FROM evolved")


def test_spark_scans_below_a_seeded_filter_whose_rows_it_may_skip(check, sample):
    sql = f"SELECT id FROM orc.`{sample}` WHERE rand(7) < 0.25 AND id > 250"
    assert not check.mixed(sql).find("GpuScan")
    assert "skips" in outcome.run(check.spark, sql, outcome.STRICT).message


def test_pyarrows_files_and_columns_without_names(check, tmp_path):
    random = Random(0)
    numbers = [random.choice([1, 2, 3, 2**50, None]) for _ in range(5000)]
    table = pa.table({"_col0": numbers, "_col1": [[str(it)] for it in numbers]})
    pa.orc.write_table(
        table, tmp_path / "a.orc", compression="zlib", dictionary_key_size_threshold=1
    )
    frame = check.spark.read.schema("n long, s array<string>, later int").orc(str(tmp_path))
    frame.createOrReplaceTempView("hive")
    check.in_ferro("SELECT later, s, n FROM hive WHERE n > 1")


def test_early_times_are_rebased_as_in_spark(check, tmp_path):
    day = "date_add(DATE'1582-10-01', int(id))"
    times = f"{day} d, array(timestamp({day})) t, timestamp_seconds(id * 9e6 - 2.3e9) u"
    sql = f"SELECT id, {times} FROM range(30)"
    theirs = write(check, sql, tmp_path / "spark", outcome.SPARK)
    ours = write(check, sql, tmp_path / "ferro", outcome.STRICT)
    shown = "SELECT id, unix_date(d), unix_micros(t[0]), unix_micros(u) FROM {}"
    expected = outcome.run(check.spark, shown.format(theirs), outcome.SPARK)
    assert_same(expected, outcome.run(check.spark, shown.format(ours), outcome.FERRO))


def test_the_jvms_time_zone_counts_as_in_spark(check, tmp_path):
    zones = session.jvm(check.spark).java.util.TimeZone
    sql, original = (
        "SELECT timestamp_seconds(1.6e9 + id * 9999) t FROM range(999)",
        zones.getDefault(),
    )
    try:
        zones.setDefault(zones.getTimeZone("America/New_York"))
        table = write(check, sql, tmp_path / "t", outcome.STRICT)
        check.in_ferro(f"SELECT * FROM {table}")
        read = outcome.run(check.spark, f"SELECT * FROM {table}", outcome.SPARK)
        assert_same(outcome.run(check.spark, sql, outcome.SPARK), read)
    finally:
        zones.setDefault(original)
    assert check.mixed(f"SELECT * FROM {table}").find("GpuScan")


def test_partitions_buckets_and_an_empty_result(check, tmp_path):
    with session.configured(check.spark, outcome.STRICT):
        frame = check.spark.sql("SELECT id, id % 3 AS p FROM range(100)")
        frame.write.partitionBy("p").orc(str(tmp_path / "parts"))
        frame.where("id < 0").write.orc(str(tmp_path / "empty"))
    check.in_ferro(f"SELECT p, sum(id) FROM orc.`{tmp_path / 'parts'}` WHERE p > 0 GROUP BY p")
    check.in_ferro(f"SELECT * FROM orc.`{tmp_path / 'empty'}`")


def test_a_damaged_file_gives_sparks_outcome(check, sample, tmp_path):
    sound, random = next(sample.glob("*.orc")).read_bytes(), Random(ROUNDS)
    schema = check.spark.read.orc(str(sample)).schema
    for number in range(12 * ROUNDS):
        damaged = bytearray(sound)
        damaged[random.randrange(len(sound))] ^= 1 << random.randrange(8)
        (tmp_path / f"{number}.orc").write_bytes(damaged)
        reader = check.spark.read.schema(schema)
        reader.orc(str(tmp_path / f"{number}.orc")).createOrReplaceTempView("damaged")
        got, expected = (
            outcome.run(check.spark, digest("damaged"), it) for it in (outcome.FERRO, outcome.SPARK)
        )
        assert_same(expected, got)
