"""`ferro doctor`, on machines made of shell scripts."""

import pytest

from ferro import doctor, jars

H100 = "580.65.06, 9.0, 80000 MiB, NVIDIA H100"
OLD_GPU = "580.65.06, 7.0, 16000 MiB, Tesla V100"


class Machine:
    """One with nothing wrong, until a test replaces a part."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        (folder / "jars").mkdir()
        (folder / "ferro-spark4.1.jar").touch()
        self.spark("2.13-4.1.4")
        self.program("java", 'openjdk version "17.0.9" 2023-10-17')
        self.program("nvidia-smi", H100)
        self.program("spark-submit", "device: cuda (NVIDIA H100), pool 256 MiB")

    def spark(self, version):
        for old in self.folder.glob("jars/*"):
            old.unlink()
        (self.folder / "jars" / f"spark-core_{version}.jar").touch()

    def program(self, name, output, status=0):
        script = self.folder / "bin" / name
        script.write_text(f"#!/bin/sh\necho '{output}'\nexit {status}\n")
        script.chmod(0o755)

    def remove(self, name):
        (self.folder / "bin" / name).unlink()

    def complaints(self):
        return [str(finding) for finding in doctor.examine() if finding.verdict != "ok"]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    for name in ("JAVA_HOME", "FERRO_JAR", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    monkeypatch.setattr(jars, "_FOLDER", tmp_path)
    return Machine(tmp_path)


def assert_complains(machine, *words):
    (complaint,) = machine.complaints()
    assert all(word in complaint for word in words), complaint
    assert doctor.main() == complaint.startswith("FAIL")


def test_a_sound_machine(machine, capsys):
    assert doctor.main() == 0
    lines = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert lines == [["ok", name] for name in ("System", "Java", "Spark", "Driver", "GPU", "Query")]


def test_java_21_is_as_good_as_17(machine):
    machine.program("java", 'openjdk version "21.0.1"', 0)
    assert doctor.check_java().verdict == "ok"


@pytest.mark.parametrize(
    ("program", "output", "status", "words"),
    [
        ("java", 'java version "1.8.0_392"', 0, ["FAIL", "1.8.0_392", "Install Java 17"]),
        ("java", 'openjdk version "25"', 0, ["warn", "does not support"]),
        ("java", "Error: could not open jvm.cfg", 1, ["FAIL", "jvm.cfg"]),
        ("nvidia-smi", H100.replace("580", "535"), 0, ["FAIL", "535.65.06", "580 or later"]),
        ("nvidia-smi", "Driver/library version mismatch", 18, ["FAIL", "mismatch", "restart"]),
        ("nvidia-smi", OLD_GPU, 0, ["FAIL", "V100", "7.5"]),
        ("nvidia-smi", f"{OLD_GPU}\n{H100}", 0, ["warn", "V100", "CUDA_VISIBLE_DEVICES"]),
        ("spark-submit", "x.SparkException: A100 (sm_80): no image", 1, ["FAIL", "make wheel"]),
        ("spark-submit", "starting\nKilled", 137, ["FAIL", "Killed"]),
    ],
)
def test_a_faulty_program(machine, program, output, status, words):
    machine.program(program, output, status)
    assert_complains(machine, *words)


@pytest.mark.parametrize(
    ("program", "words"), [("java", ["FAIL", "JAVA_HOME"]), ("nvidia-smi", ["warn", "CPU"])]
)
def test_a_missing_program(machine, program, words):
    machine.remove(program)
    assert_complains(machine, *words)


@pytest.mark.parametrize("variable", ["JAVA_HOME", "SPARK_HOME", "FERRO_JAR"])
def test_a_variable_that_leads_nowhere(machine, monkeypatch, variable):
    monkeypatch.setenv(variable, str(machine.folder / "nowhere"))
    assert_complains(machine, "FAIL", "nowhere", variable)


def test_a_hidden_gpu(machine, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert_complains(machine, "FAIL", "CUDA_VISIBLE_DEVICES")


def test_a_spark_that_has_no_jar(machine):
    machine.spark("2.12-3.4.1")
    assert_complains(machine, "FAIL", "no jar for Spark 3.4.1", "pyspark==4.1.*")
