"""Executors in processes of their own, and what becomes of them."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest
from pyspark import TaskContext

from checks import NO_BROADCAST, assert_same, settings, wait_until, with_stages
from test_cache import check_cache_on_a_cluster
from test_gpu_group import check_all_reduce, check_failed_member
from test_startup import check_shuffles
from testkit import ROOT, outcome, session
from testkit.plan import executed_plan
from testkit.process import spark_process
from written import contents, files, is_ferros

ON_GPU = session.TINY_DATA["spark.ferro.device"] == "cuda"
CLUSTER = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
    "spark.shuffle.io.maxRetries": "0",
    "spark.ui.liveUpdate.period": "0",
    "spark.ui.retainedJobs": "1000",
    "spark.ui.retainedStages": "1000",
}
TRANSPORTS = {
    "ipc": {},
    "network": {"spark.ferro.shuffle.ipc": "false", "spark.io.encryption.enabled": "true"},
    # Kryo carries cached blocks to another executor.
    "files": {
        "spark.ferro.shuffle": "files",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    },
}
SHUFFLES = """
    SELECT /*+ BROADCAST(d) */ d.id, count(*), sum(hash(a.id, b.id))
    FROM range(0, 3000000, 1, 24) a JOIN range(0, 3000000, 1, 24) b ON a.id * 7 % 3000000 = b.id + 1
    JOIN (SELECT DISTINCT id FROM range(50)) d ON a.id % 50 = d.id GROUP BY 1"""

# Keys that differ each time, and the settings under which Spark notices.
INDETERMINATE = {
    "checksum": (
        "reflect('java.lang.Math', 'random')",
        {"spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch": "true"},
    ),
    "order": ("id % 2", {"spark.sql.execution.sortBeforeRepartition": "false"}),
}


def executors(spark):
    """Each executor's process id and device."""
    sql = """SELECT DISTINCT reflect('org.apache.spark.util.Utils', 'getProcessName'),
             reflect('java.lang.System', 'getProperty', 'ferro.device') FROM range(0, 8, 1, 8)"""
    found = {}

    def has_both():
        found.clear()
        for name, device in outcome.run(spark, sql, outcome.SPARK).rows:
            found[int(name.split("@")[0])] = device
        return len(found) == 2

    wait_until(has_both)
    return found


def check_killed_executor(spark):
    expected = outcome.run(spark, SHUFFLES, {**NO_BROADCAST, **outcome.SPARK})
    victim, tracker = min(executors(spark)), spark.sparkContext.statusTracker()

    def has_map_output():
        stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
        return any(
            stage and stage.numTasks == 24 and stage.numCompletedTasks > 4 for stage in stages
        )

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(outcome.run, spark, SHUFFLES, {**NO_BROADCAST, **outcome.STRICT})
        wait_until(has_map_output)
        os.kill(victim, signal.SIGKILL)
        assert_same(expected, running.result())
    assert victim not in executors(spark)


def check_order(spark):
    rows = "SELECT id FROM range(0, 3000, 1, 8) ORDER BY id DESC OFFSET 10"
    settings = {"spark.sql.adaptive.coalescePartitions.enabled": "false", **outcome.STRICT}
    for sql in (rows, f"SELECT id + 0 FROM ({rows})"):
        assert outcome.run(spark, sql, settings).rows == [[n] for n in range(2989, -1, -1)]


def check_large_blocks(spark):
    """Each map output is several shares, whose rows stay in order."""
    rows = "SELECT id, repeat(md5(string(id)), 4) AS text FROM range(0, 600000, 1, 2)"
    one = f"SELECT /*+ REPARTITION(1) */ * FROM ({rows})"
    steps = f"SELECT id - monotonically_increasing_id() AS step, text FROM ({one})"
    joined = f"({rows}) a JOIN range(0, 999999, 3, 4) USING (id)"
    both = f"SELECT /*+ BROADCAST(a) */ sum(hash(a.text)) FROM {joined}"
    hashed = f"SELECT sum(hash(*)) FROM (SELECT /*+ REBALANCE(id) */ * FROM ({rows}))"
    for sql in (both, hashed):
        assert_same(outcome.run(spark, sql, outcome.SPARK), outcome.run(spark, sql, outcome.STRICT))
    runs = f"SELECT count(*), count(DISTINCT step) <= 2, max(text) > '' FROM ({steps})"
    assert outcome.run(spark, runs, outcome.FERRO).rows == [[600000, True, True]]


def stages_of(spark, sql):
    """Runs it in Ferro, checks the answer, and gives what Spark recorded of each stage that ran."""
    expected = outcome.run(spark, sql, outcome.SPARK)
    got, stages = with_stages(spark, lambda: outcome.run(spark, sql, outcome.STRICT))
    assert_same(expected, got)
    return [stage for stage in stages if stage.numCompleteTasks()]


def check_network_is_used(spark, is_used):
    executors(spark)
    stages = stages_of(spark, SHUFFLES.replace("BROADCAST(d)", "MERGE(a), BROADCAST(d)"))
    assert any(stage.shuffleRemoteBytesRead() for stage in stages) == is_used
    assert sum(stage.shuffleReadRecords() for stage in stages) > 6_000_000


def check_spread_broadcast(spark):
    """One task writes it, and would have to send it to 100 executors."""
    rows = "SELECT id, sha2(string(id), 512) AS text, array(id) FROM range(0, {}, 1, 1)"
    join = (
        "SELECT /*+ BROADCAST(a) */ sum(hash(*)) FROM ({}) a JOIN range(0, 999999, 3, 4) USING (id)"
    )
    for count, most_tasks in [(200_000, 100), (2000, 4)]:
        stages = stages_of(spark, join.format(rows.format(count)))
        assert max(stage.numTasks() for stage in stages) == most_tasks


def check_indeterminate_source(spark, folder, source, seed):
    """An executor dies when some reducers have finished. The job must be right, or fail."""
    folder.mkdir()
    salt, settings = INDETERMINATE[source]
    random, victims = Random(seed), sorted(executors(spark))
    first_held = random.randint(2, 4)

    def hold(batches):
        task = TaskContext.get().partitionId()
        if task >= first_held:
            (folder / "held").touch()
            while not (folder / "killed").exists():
                time.sleep(0.05)
        yield from batches

    def run():
        salted = spark.range(0, 6000, 1, 4).selectExpr("id", f"{salt} AS salt")
        if source == "order":  # Rows come from a shuffle in any order, and are dealt out in that.
            dealt = salted.repartition(4, "id").distinct().repartition(8)
        else:
            dealt = salted.repartition(8, "salt")
        frame = dealt.select("id").mapInArrow(hold, "id long")
        return sorted(row.id for row in frame.collect()), executed_plan(frame)

    with (
        session.configured(spark, {**settings, **outcome.DEFAULTS}),
        ThreadPoolExecutor(1) as thread,
    ):
        running = thread.submit(run)
        wait_until((folder / "held").exists)
        os.kill(random.choice(victims), signal.SIGKILL)
        (folder / "killed").touch()
        if failure := running.exception():
            assert "indeterminate" in str(failure), failure
        else:
            ids, plan = running.result()
            assert ids == list(range(6000)) and plan.find("GpuShuffleExchange")


def check_lost_gpu(spark, trigger):
    before, sql = (
        set(executors(spark)),
        "SELECT id % 3, sum(id) FROM range(0, 999, 1, 4) GROUP BY 1",
    )
    trigger.touch()
    assert_same(outcome.run(spark, sql, outcome.SPARK), outcome.run(spark, sql, outcome.STRICT))
    assert not trigger.exists() and len(before & set(executors(spark))) == 1


def check_devices(spark, wanted):
    assert sorted(device.split()[0].strip(",") for device in executors(spark).values()) == wanted


def check_retried_write(spark, folder):
    """An executor fails the first task that reaches its last row, with files half written."""
    has_tried = "reflect('java.lang.System', 'setProperty', 'test.tried', 'yes') = 'yes'"
    rows = f"""SELECT IF(id % 400000 < 399999 OR {has_tried}, id, raise_error('not yet')) AS id
               FROM range(0, 800000, 1, 2)"""
    with session.configured(spark, outcome.FERRO):
        spark.sql(rows).write.save(str(folder), maxRecordsPerFile="100000")
    written = files(folder)
    assert len(written) == 8 and all(map(is_ferros, written))
    assert len(contents(folder)) == 2 * 9  # with _SUCCESS, and a checksum file for each
    ids = f"SELECT count(*), count(DISTINCT id) FROM parquet.`{folder}`"
    assert outcome.run(spark, ids, outcome.SPARK).rows == [[800_000, 800_000]]


@pytest.mark.parametrize(
    "shuffle", ["ipc", "network", pytest.param("files", marks=pytest.mark.slow)]
)
def test_two_executors_of_which_one_is_killed(shuffle, monkeypatch, tmp_path):
    monkeypatch.setenv("FERRO_TEST_FAULTS", f"lose-device={tmp_path}/lose")
    options = {
        **TRANSPORTS[shuffle],
        "spark.ferro.memory.device": "auto",
        "spark.authenticate": "true",
        "spark.authenticate.secret": "only for this test",
    }
    with spark_process(settings(**CLUSTER, **options)) as process:
        process.call(check_devices, ["cuda" if ON_GPU else "host"] * 2)
        process.call(check_shuffles, tmp_path)
        process.call(check_order)
        if shuffle != "files":
            process.call(check_network_is_used, shuffle == "network")
        process.call(check_large_blocks)
        process.call(check_cache_on_a_cluster, check_killed_executor)
        for seed, source in enumerate(INDETERMINATE):
            process.call(check_indeterminate_source, tmp_path / source, source, f"{shuffle}{seed}")
        if shuffle == "ipc":
            process.call(check_retried_write, tmp_path / "retried")
            process.call(check_lost_gpu, tmp_path / "lose")


@pytest.mark.parametrize(
    ("shuffle", "encrypted"),
    [
        ("network", "true"),
        ("network", "false"),
        pytest.param("files", "false", marks=pytest.mark.slow),
    ],
)
def test_a_broadcast_for_many_executors_gets_as_many_writers(shuffle, encrypted):
    options = {
        **TRANSPORTS[shuffle],
        "spark.executor.instances": "100",
        "spark.io.encryption.enabled": encrypted,
    }
    with spark_process(settings(**CLUSTER, **options)) as process:
        process.call(check_spread_broadcast)


@pytest.mark.skipif(ON_GPU, reason="NCCL needs a GPU for each member")
def test_a_group_of_two_executors():
    pytest.importorskip("torch")
    two_cores_each = {"spark.master": "local-cluster[2,2,1024]", "spark.cores.max": "4"}
    with spark_process(settings(**CLUSTER | two_cores_each)) as process:
        process.call(check_failed_member)
        process.call(check_all_reduce, 2)


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/usr/bin/env bash\n{text}\n")
    path.chmod(0o755)
    return path


def overhead_mib(spark):
    java = session.jvm(spark)
    profiles = getattr(getattr(java.org.apache.spark.resource, "ResourceProfile$"), "MODULE$")
    nothing = java.PythonUtils.toScalaMap({})
    conf = spark._jsc.sc().conf()
    asked = profiles.getResourcesForClusterManager(0, nothing, 384, 0.1, conf, False, nothing)
    return asked.memoryOverheadMiB()


@pytest.mark.slow
def test_an_assigned_gpu_and_an_executor_without_one(monkeypatch, tmp_path):
    """The driver sees no GPU, and of the executors only the first does, if the machine has one."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    unhide = '[[ "$*" == *"--executor-id 0 "* ]] && unset CUDA_VISIBLE_DEVICES'
    script(tmp_path / "bin/java", f'{unhide}\nexec {java} "$@"')
    gpus = script(tmp_path / "gpus", """echo '{"name": "gpu", "addresses": ["0"]}'""")
    options = {
        "spark.ferro.device": "auto",
        "spark.executorEnv.JAVA_HOME": str(tmp_path),
        "spark.worker.resource.gpu.amount": "1",
        "spark.worker.resource.gpu.discoveryScript": str(gpus),
        "spark.executor.resource.gpu.amount": "1",
        "spark.task.resource.gpu.amount": "1",
        "spark.executor.cores": "1",
    }
    with spark_process(settings(**CLUSTER, **options)) as process:
        process.call(check_devices, ["cuda" if ON_GPU else "host", "host"])
        process.call(check_shuffles, tmp_path)
        assert process.call(overhead_mib) == 384 + 1024


@pytest.mark.parametrize(("visible", "found"), [(None, ["0", "1"]), ("1", ["0"]), ("", [])])
def test_the_discovery_script(tmp_path, visible, found):
    script(tmp_path / "nvidia-smi", "echo 0; echo 1")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    env |= {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}
    printed = subprocess.check_output(ROOT / "scripts" / "find-gpus", env=env)
    assert json.loads(printed) == {"name": "gpu", "addresses": found}
