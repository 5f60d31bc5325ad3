"""Processes that each run scripts in a JVM, and are replaced when that crashes or hangs."""

import multiprocessing
import os
import signal
import tempfile
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from sql_tests.comparison import Event, Result, Running, Verdict, run_script
from sql_tests.scripts import Script
from testkit import session

Runner = Callable[[Script, Callable[[Event], None]], None]

# Called once in each new process, in an empty folder.
Engine = Callable[[], Runner]

_STARTUP_SECONDS = 180


@dataclass(frozen=True)
class Pool:
    engine: Engine
    jobs: int
    deadline: float  # of `time.monotonic`
    patience: float  # seconds for one run of a statement

    def run(self, scripts: list[Script], record: Callable[[Verdict], None]) -> None:
        """Starts with the longest scripts. What is not done by the deadline gets no verdict."""
        waiting = deque(sorted(scripts, key=lambda script: -len(script.statements)))
        with ThreadPoolExecutor(self.jobs) as threads:
            for job in [threads.submit(self._work, waiting, record) for _ in range(self.jobs)]:
                job.result()

    def _work(self, waiting: deque[Script], record: Callable[[Verdict], None]) -> None:
        spawn = multiprocessing.get_context("spawn")
        while waiting and time.monotonic() < self.deadline:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                ours, theirs = spawn.Pipe()
                process = spawn.Process(target=_serve, args=(self.engine, theirs, folder))
                process.start()
                assert process.pid
                theirs.close()
                try:
                    self._feed(ours, waiting, record)
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.kill()  # in case it has no group of its own yet
                    process.join()

    def _feed(
        self, child: Connection, waiting: deque[Script], record: Callable[[Verdict], None]
    ) -> None:
        """Returns when nothing is left to do, or when the process is of no more use."""
        while script := _take(waiting):
            running = None
            try:
                child.send(script)
                while event := self._next(child, self.patience if running else _STARTUP_SECONDS):
                    if isinstance(event, Running):
                        running = event
                    else:
                        record(event)
            except (EOFError, OSError) as error:
                if time.monotonic() >= self.deadline:
                    return
                if running is None:
                    raise RuntimeError(f"no JVM could start {script.name}") from error
                record(_lost(script, running, hung=isinstance(error, TimeoutError)))
                if (rest := script.after(running.statement)).queries:
                    waiting.appendleft(rest)
                return

    def _next(self, child: Connection, seconds: float) -> Event | None:
        left = self.deadline - time.monotonic()
        if left <= 0 or not child.poll(min(seconds, left)):
            raise TimeoutError
        event: Event | None = child.recv()
        return event


def start_spark(settings: session.Settings, folder: Path) -> Runner:
    # Each of many JVMs gets the threads of a small machine, and leaves its files in its own folder.
    key = "spark.driver.extraJavaOptions"
    options = f"{settings[key]} -XX:ActiveProcessorCount=2 -Djava.io.tmpdir={Path.cwd()}"
    spark = session.start({**settings, key: options})
    return lambda script, send: run_script(spark, script, folder, send)


def _take(waiting: deque[Script]) -> Script | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _lost(script: Script, running: Running, hung: bool) -> Verdict:
    result, engine = (Result.DIFFERENT, "on") if running.on_ferro else (Result.OPEN, "off")
    detail = f"The JVM {'hung' if hung else 'crashed'} with Ferro {engine}."
    return Verdict(script.name, running.statement, result, detail=detail)


def _serve(engine: Engine, parent: Connection, folder: str) -> None:
    os.setsid()  # a process group, which the JVM joins and with which it ends
    os.chdir(folder)
    tempfile.tempdir = folder
    run = engine()
    with suppress(EOFError):
        while True:
            run(parent.recv(), parent.send)
            parent.send(None)
