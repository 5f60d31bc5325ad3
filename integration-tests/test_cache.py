"""`cache`, `persist` and `CACHE TABLE`. Expected answers come from plain Spark, before caching."""

from contextlib import contextmanager

import pytest
from pyspark import StorageLevel

from checks import NO_BROADCAST, assert_same, wait_until
from testkit import outcome, session
from testkit.plan import total

SCAN = "Gpu(InMemoryTable)?Scan"
GROUPED = "SELECT k, max(label) AS label, sum(n) AS n FROM facts GROUP BY k"
# 8 MB on the device, from a plan with no shuffle whose memory would blur the measure.
NUMBERS = "SELECT id, id * 7 AS n FROM range(0, 500000, 1, 2)"


@contextmanager
def cached(spark, sql, settings=outcome.STRICT, level=StorageLevel.MEMORY_AND_DISK_DESER):
    with session.configured(spark, settings):
        frame = spark.sql(sql).persist(level)
    try:
        yield frame
    finally:
        frame.unpersist(blocking=True)


def plain(spark, sql):
    return outcome.run(spark, sql, outcome.SPARK)


def from_cache(spark, expected, sql, settings=outcome.STRICT, ordered=False):
    got = outcome.run(spark, sql, settings)
    assert_same(expected, got, ordered)
    plan = got.plan()
    assert [op for op in plan.walk() if "In-memory" in op.description or "InMemory" in op.name]
    if settings.get("spark.ferro.strict") == "true":
        assert plan.find(SCAN) and not plan.on_spark()
    return plan


def block_manager(spark):
    """Py4J cannot list the methods of Spark 4.3's `SparkEnv`, so this looks up just the one."""
    jvm, env = session.jvm(spark), spark._jsc.env()
    invoke, java = jvm.java.lang.invoke, jvm.org.apache.spark
    signature = invoke.MethodType.methodType(java.storage.BlockManager._java_lang_class)
    method = invoke.MethodHandles.publicLookup().bind(env, "blockManager", signature)
    return method.invokeWithArguments(jvm.java.util.ArrayList())


def blocks(spark):
    """The status of each block that the newest cached RDD has, in local mode."""
    java, cached = session.jvm(spark).org.apache.spark, spark._jsc.getPersistentRDDs()
    newest, manager = max(cached.keySet()), block_manager(spark)
    ids = [java.storage.RDDBlockId(newest, at) for at in range(cached[newest].getNumPartitions())]
    return {id: manager.getStatus(id).get() for id in ids if manager.getStatus(id).isDefined()}


def metric(spark, operator, name):
    return total(spark, [operator], name)


def test_every_type_for_ferro_and_for_spark(check, aqe):
    spark, table = check.spark, "SELECT * FROM every_type WHERE id <> 3"
    queries = [table, f"SELECT a_string, id, a_decimal38 FROM ({table}) WHERE a_int > 0"]
    queries.append(f"SELECT count(*) FROM ({table})")
    expected = [plain(spark, sql) for sql in queries]
    with cached(spark, table, {**outcome.STRICT, **aqe}):
        for answer, sql in zip(expected, queries, strict=True):
            from_cache(spark, answer, sql, {**outcome.STRICT, **aqe})
            plan = from_cache(spark, answer, sql, {**outcome.SPARK, **aqe})
            assert plan.find("InMemoryTableScan")


def test_partitioning_order_and_statistics_survive(check, aqe):
    spark, strict = check.spark, {**outcome.STRICT, **aqe}
    table = "SELECT * FROM facts DISTRIBUTE BY k SORT BY k"
    join = f"SELECT a.id, b.n FROM ({table}) a JOIN ({GROUPED}) b USING (k)"
    in_order = "SELECT label, id FROM facts ORDER BY label DESC, id"
    expected = plain(spark, join), plain(spark, in_order)
    with cached(spark, table, strict) as frame, cached(spark, GROUPED, strict):
        plan = from_cache(spark, expected[0], join, {**outcome.SPARK, **aqe, **NO_BROADCAST})
        assert plan.find("SortMergeJoin")
        assert not from_cache(spark, expected[0], join, {**strict, **NO_BROADCAST}).find(".*Exch.*")
        statistics = frame.select("*")._jdf.queryExecution().optimizedPlan().stats()
        assert str(statistics.rowCount().get()) == "8000"
        assert 200_000 < int(str(statistics.sizeInBytes())) < 1_000_000
    with cached(spark, in_order, strict):
        from_cache(spark, expected[1], in_order, strict, ordered=True)


def test_cache_table_is_eager_and_follows_its_table(check):
    spark, sql = check.spark, "SELECT sum(id), count(*) FROM stock"
    spark.sql("CREATE TABLE stock USING parquet AS SELECT id FROM range(10)")
    with session.configured(spark, outcome.FERRO):
        spark.sql("CACHE TABLE stock")
        assert blocks(spark)
        spark.sql("INSERT INTO stock VALUES (100)")
    got = outcome.run(spark, sql, outcome.STRICT)
    assert got.rows == [[145, 11]] and "In-memory" in str(got.plan().find(SCAN)[0])
    spark.sql("DROP TABLE stock")


@pytest.mark.parametrize("level", ["MEMORY_ONLY", "MEMORY_AND_DISK_DESER", "DISK_ONLY"])
def test_the_level_says_where_columns_lie_and_unpersist_frees_them(check, level):
    spark, sql = check.spark, f"SELECT sum(n) FROM ({NUMBERS})"
    expected = plain(spark, sql)
    with cached(spark, NUMBERS, level=getattr(StorageLevel, level)):
        from_cache(spark, expected, sql)
        (scan,) = from_cache(spark, expected, sql).find(SCAN)
        held, stored = session.memory_in_use(spark)[0], list(blocks(spark).values())
        copied = metric(spark, scan, "bytes copied")
    freed = held - session.memory_in_use(spark)[0]
    assert len(stored) == 2 and stored[0].memSize() < 100_000
    on_disk = stored[0].diskSize()
    if level == "DISK_ONLY":
        assert on_disk > 0 and 4_000_000 <= copied < 4_100_000  # one of the two columns
    else:
        assert on_disk == 0 and copied == 0 and freed >= 8_000_000


def test_filling_the_cache_copies_nothing_to_the_host(check):
    """Without AQE the first scan fills it, and so counts all that is copied for that."""
    spark, settings = check.spark, {**outcome.STRICT, "spark.sql.adaptive.enabled": "false"}
    with cached(spark, NUMBERS, settings):
        got = outcome.run(spark, f"SELECT count(n) FROM ({NUMBERS})", settings)
        assert got.rows == [[500000]]
        assert metric(spark, got.plan().find(SCAN)[0], "bytes copied") < 100_000


def test_a_lost_block_is_computed_again(check):
    spark = check.spark
    expected = plain(spark, GROUPED)
    with cached(spark, GROUPED):
        from_cache(spark, expected, GROUPED)
        block_manager(spark).removeBlock(next(iter(blocks(spark))), True)
        assert len(blocks(spark)) == 2
        from_cache(spark, expected, GROUPED)
        assert len(blocks(spark)) == 3


def test_a_failed_fill_gives_sparks_error_and_leaves_nothing(check):
    spark, sql = check.spark, "SELECT id, 1 / (id - 2999999) AS n FROM range(0, 3000000, 1, 1)"
    query = f"SELECT sum(n) FROM ({sql})"
    expected, before = plain(spark, query), session.memory_in_use(spark)[0]
    with cached(spark, sql):
        assert outcome.run(spark, query, outcome.STRICT).condition == expected.condition
        wait_until(lambda: session.memory_in_use(spark)[0] <= before)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM (SELECT DISTINCT k FROM facts) TABLESAMPLE (100 PERCENT) REPEATABLE (1)",
        "SELECT * FROM VALUES (1, NULL), (NULL, NULL) AS t(a, b)",
        "SELECT id, array(k, n) AS a, struct(label, price) AS s, map(id, label) AS m FROM facts",
        f"SELECT * FROM ({GROUPED}) a JOIN (SELECT k FROM dims WHERE k < 0) USING (k)",
    ],
    ids=["ends_on_spark", "local", "nested", "empty"],
)
def test_any_plan_fills_it(check, sql):
    expected = plain(check.spark, sql)
    with cached(check.spark, sql, outcome.FERRO):
        assert_same(expected, outcome.run(check.spark, sql, outcome.STRICT))


@pytest.mark.parametrize(
    ("column", "settings", "reason"),
    [("n", outcome.SPARK, "was off"), ("make_interval(k)", outcome.FERRO, "type interval")],
    ids=["disabled", "type"],
)
def test_spark_caches_what_ferro_does_not(check, column, settings, reason):
    spark, table = check.spark, f"SELECT id, k, {column} AS other FROM facts"
    sql = f"SELECT k, count(*) FROM ({table}) WHERE id < 2500 GROUP BY k"
    expected = plain(spark, sql)
    with cached(spark, table, settings):
        assert from_cache(spark, expected, sql, outcome.FERRO).find("InMemoryTableScan")
        assert reason in outcome.run(spark, sql, outcome.STRICT).message


def test_the_users_serializer_stays(spark):
    java = session.jvm(spark).org.apache.spark
    conf = java.SparkConf(False).set("spark.sql.cache.serializer", "my.Own")
    java.sql.execution.ferro.cache.CacheSerializer.install(conf)
    assert conf.get("spark.sql.cache.serializer") == "my.Own"


def check_cache_in_a_small_pool(spark):
    """For a JVM whose pool is smaller than this table."""
    table = "SELECT id, concat('row ', id) AS s FROM range(0, 1500000, 1, 6)"
    sql = f"SELECT sum(hash(id, s)) FROM ({table})"
    expected = plain(spark, sql)
    for level in (StorageLevel.MEMORY_AND_DISK, StorageLevel.MEMORY_ONLY):
        with cached(spark, table, level=level):
            for engine in (outcome.STRICT, outcome.SPARK):
                from_cache(spark, expected, sql, engine)
            stored = len(blocks(spark))
            assert stored == 6 if level.useDisk else stored < 6


def check_cache_on_a_cluster(spark, lose_an_executor):
    """One task reads the blocks of both executors."""
    table = "SELECT id % 100 AS k, string(sum(id)) AS s FROM range(0, 9999, 1, 4) GROUP BY 1"
    one_task = f"SELECT /*+ COALESCE(1) */ s FROM ({table})"
    expected = plain(spark, one_task)
    with cached(spark, table, level=StorageLevel.MEMORY_AND_DISK_2):
        from_cache(spark, expected, one_task)
        java = session.jvm(spark).org.apache.spark
        first = java.storage.RDDBlockId(max(spark._jsc.getPersistentRDDs().keySet()), 0)
        assert block_manager(spark).master().getLocations(first).size() == 2
    with cached(spark, table):
        from_cache(spark, expected, one_task)
        from_cache(spark, expected, one_task, outcome.SPARK)
        lose_an_executor(spark)
        from_cache(spark, expected, one_task)
