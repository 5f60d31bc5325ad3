"""`ferro serve`, with a Spark Connect client."""

import socket
import subprocess
import sys

from checks import wait_until
from testkit import ROOT, session

CLIENT = """
import sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
totals = spark.sql("SELECT id % 2 AS k, sum(id) FROM range(1000) GROUP BY k ORDER BY k")
print([tuple(row) for row in totals.collect()])
print(totals.executionInfo.metrics.toText())
"""


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_client_sees_what_ran_in_ferro(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"spark.connect.grpc.binding.port": port, "spark.ui.enabled": "false"}
    options = [f"--conf={key}={value}" for key, value in (session.TINY_DATA | own).items()]
    command = [sys.executable, "-m", "ferro", "serve", *options]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            wait_until(lambda: accepts(port) or server.poll() is not None)
            assert server.poll() is None
            client = [sys.executable, "-c", CLIENT, f"sc://127.0.0.1:{port}"]
            shown = subprocess.check_output(client, text=True)
        finally:
            server.terminate()
    assert "[(0, 249500), (1, 250000)]" in shown
    assert "GpuHashAggregate" in shown
