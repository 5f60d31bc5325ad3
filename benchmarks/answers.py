"""A benchmark's times count only with the right answers."""

from testkit import outcome
from tpcds.engine import Run

Answers = dict[str, outcome.Outcome]


def require_same(title: str, runs: dict[str, Run], expected: Answers) -> float:
    """Gives the runs' seconds. An answer that is not yet `expected` becomes so."""
    seconds = 0.0
    for name, run in runs.items():
        if isinstance(run.outcome, outcome.Failure):
            raise RuntimeError(f"{name} failed ({title}): {run.outcome}")
        if problem := outcome.difference(expected.setdefault(name, run.outcome), run.outcome):
            raise RuntimeError(f"{name} differs ({title}):\n{problem}")
        seconds += run.outcome.seconds
    return seconds
