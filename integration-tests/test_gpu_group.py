"""`ferro.gpu_group`. `test_cluster.py` runs it on two executors."""

import os

import pytest

import ferro
from testkit import outcome, session

ON_GPU = session.TINY_DATA["spark.ferro.device"] == "cuda"


def check_all_reduce(spark, size, engine=outcome.STRICT):
    def total(batches, member):
        import torch

        own = torch.zeros((), dtype=torch.int64, device=member.device)
        own += sum(torch.from_dlpack(batch["id"]).sum() for batch in batches)
        torch.distributed.all_reduce(own)
        place = (member.rank, member.size, torch.distributed.get_backend(member.group))
        return (*place, own.item()), os.getppid()

    backend = "nccl" if ON_GPU and engine is outcome.STRICT else "gloo"
    with session.configured(spark, engine):
        for rows in (700_000, 1):
            results, daemons = zip(*ferro.gpu_group(spark.range(rows), total), strict=True)
            assert list(results) == [(it, size, backend, sum(range(rows))) for it in range(size)]
            assert len(set(daemons)) == size


def check_failed_member(spark):
    def last_fails(batches, member):
        import torch

        if member.rank == member.size - 1:
            raise KeyError("no such luck")
        torch.distributed.all_reduce(torch.zeros((), device=member.device))

    with session.configured(spark, outcome.STRICT), pytest.raises(Exception, match="no such luck"):
        ferro.gpu_group(spark.range(9), last_fails)


@pytest.mark.parametrize("engine", [outcome.STRICT, outcome.SPARK], ids=["ferro", "spark"])
def test_a_group_of_one(check, engine):
    pytest.importorskip("torch")
    check_all_reduce(check.spark, 1, engine)


def test_a_member_that_fails_and_one_with_no_rows(strict):
    pytest.importorskip("torch")
    check_failed_member(strict)
    assert ferro.gpu_group(strict.range(0), lambda batches, _: len(batches)) == [0]
