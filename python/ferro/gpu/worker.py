"""One turn of a task with a Python worker. `GpuFunction.scala` is the other side.

Messages are bytes after their length. Each side sends one, and waits for the other's:

| Executor | Worker |
|---|---|
| the pickled job | nothing, once it is loaded |
| a parcel's label | nothing, once it has copied and closed the parcel |
| nothing, once that is freed | the parts of the result, or nothing if it has no rows |
| unless there are no rows, an empty parcel's label | nothing, once it has filled and closed it |

The last three repeat until the executor sends Spark's mark for the end of data. In a group,
the last parcel has no parts.
"""

import gc
import inspect
import sys
import zipimport
from collections.abc import Iterable, Iterator
from typing import IO

from pyspark.serializers import CPickleSerializer, NoOpSerializer, read_int, write_with_length
from pyspark.worker import read_command  # type: ignore[attr-defined]

from ferro.gpu.job import Job
from ferro.gpu.parcel import Parcel, request_for

_modules_when_frozen = 0


def _serve(partition: int, executor: IO[bytes]) -> Iterator[bytes]:
    job: Job = inspect.unwrap(read_command(CPickleSerializer(), executor)[0])
    # Spark's runner has marked the end of its data and of its stream. The dialogue follows.
    read_int(executor), read_int(executor)  # type: ignore[no-untyped-call]
    labels = NoOpSerializer().load_stream(executor)  # type: ignore[no-untyped-call]
    yield b""
    for label in labels:
        yield from _call(job, Parcel(label), labels)
    del job
    _make_next_turn_cheap()


def _call(job: Job, parcel: Parcel, labels: Iterator[bytes]) -> Iterator[bytes]:
    given = parcel.read()
    yield b""
    next(labels)
    result = job.apply(given, parcel.gpu)
    yield request_for(result)
    if result:
        Parcel(next(labels)).fill(result)
        yield b""


def _make_next_turn_cheap() -> None:
    """Between tasks, Spark collects garbage and rereads every zip file that it has imported from.

    With a large library loaded, either takes longer than a turn does.
    """
    global _modules_when_frozen
    if _modules_when_frozen != len(sys.modules):
        _modules_when_frozen = len(sys.modules)
        gc.unfreeze()
        gc.collect()
        gc.freeze()
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimport.zipimporter):
            del sys.path_importer_cache[path]


class _Dialogue:
    """In the place of Spark's serializers, which hold messages back."""

    def load_stream(self, stream: IO[bytes]) -> IO[bytes]:
        return stream

    def dump_stream(self, messages: Iterable[bytes], stream: IO[bytes]) -> None:
        for message in messages:
            write_with_length(message, stream)  # type: ignore[no-untyped-call]
            stream.flush()


# What Spark's worker runs: a function, a profiler, and what reads and writes its streams.
COMMAND = (_serve, None, _Dialogue(), _Dialogue())
