"""One function on each executor's GPU, with a `torch.distributed` group among them."""

import importlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pyspark import BarrierTaskContext, cloudpickle
from pyspark.resource import ResourceProfile, ResourceProfileBuilder, TaskResourceRequests
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from ferro.errors import FerroError
from ferro.gpu import maps
from ferro.gpu.column import Batch
from ferro.gpu.job import Job

T = TypeVar("T")

_RESULTS = StructType().add("rank", "integer").add("result", "binary")


@dataclass(frozen=True)
class Member:
    rank: int
    size: int
    device: Any  # the `torch.device` that the batches are on
    group: Any  # also the default one of `torch.distributed`


def run(df: DataFrame, fn: Callable[[list[Batch], Member], T]) -> list[T]:
    if not callable(fn):
        raise TypeError(f"gpu_group needs a function, not {type(fn).__name__}")
    size, profile = _one_task_for_each_executor(df.sparkSession)
    rows = maps.to_entries(df).repartition(size)
    results = rows.mapInArrow(_GroupJob(fn, rows.schema), _RESULTS, barrier=True, profile=profile)
    return [pickle.loads(row.result) for row in sorted(results.collect())]


def _one_task_for_each_executor(spark: SparkSession) -> tuple[int, ResourceProfile | None]:
    """A task that asks for all of an executor's cores has that executor to itself."""
    if not hasattr(spark, "_jsc"):
        raise FerroError("gpu_group does not work through Spark Connect.")
    context = spark._jsc.sc()
    if context.isLocal():
        return 1, None
    found = context.statusStore().executorList(True)
    executors = (found.apply(at) for at in range(found.size()))
    cores = [executor.totalCores() for executor in executors if executor.id() != "driver"]
    if not cores:
        raise FerroError("gpu_group needs an executor, but none has started yet.")
    return len(cores), ResourceProfileBuilder().require(
        TaskResourceRequests().cpus(min(cores))
    ).build


class _GroupJob(Job):
    """Keeps its task's batches, and calls the function after the last."""

    def __init__(self, fn: Callable[[list[Batch], Member], Any], given: StructType) -> None:
        self._batches: list[Batch] = []
        self._with_all = fn
        super().__init__(self._keep, given, _RESULTS)

    def _keep(self, batch: Batch) -> None:
        self._batches.append(batch)

    def finish(self, gpu: int | None) -> Any:
        torch, task = importlib.import_module("torch"), BarrierTaskContext.get()
        member = _join(torch, task, gpu)
        # After an exception only the worker's end closes the group, so the others fail later.
        value = self._with_all(self._batches, member)
        result = cloudpickle.dumps(value)  # type: ignore[no-untyped-call]
        self._batches.clear()
        task.barrier()
        torch.distributed.destroy_process_group()
        return {"rank": [member.rank], "result": [result]}


def _join(torch: Any, task: BarrierTaskContext, gpu: int | None) -> Member:
    rank, addresses = task.partitionId(), [it.address for it in task.getTaskInfos()]
    host, size = addresses[0].rsplit(":", 1)[0].strip("[]"), len(addresses)
    store = (
        torch.distributed.TCPStore(host, 0, size, True, wait_for_workers=False)
        if rank == 0
        else None
    )
    port = int(task.allGather(str(store.port if store else ""))[0])
    store = store or torch.distributed.TCPStore(host, port, size)
    device = torch.device("cpu") if gpu is None else torch.device("cuda", gpu)
    if gpu is not None:
        torch.cuda.set_device(device)
    backend = "gloo" if gpu is None else "nccl"
    torch.distributed.init_process_group(backend, store=store, rank=rank, world_size=size)
    return Member(rank, size, device, torch.distributed.group.WORLD)
