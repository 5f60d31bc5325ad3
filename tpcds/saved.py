"""Plain Spark's answers and times on disk, so that a later run can skip Spark."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path

from testkit.outcome import Answer
from tpcds.engine import Run


class SavedRuns:
    """A file for each query text. `context` names all else that an answer or a time depends on."""

    def __init__(self, folder: Path, context: object) -> None:
        self._folder = folder
        self._context = context

    def load(self, sql: str) -> Run | None:
        if not self._path(sql).exists():
            return None
        fields = json.loads(self._path(sql).read_text())
        return Run(Answer(**fields.pop("outcome")), **fields)

    def save(self, sql: str, run: Run) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._path(sql).with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(asdict(run)))
        draft.replace(self._path(sql))

    def _path(self, sql: str) -> Path:
        key = json.dumps([self._context, sql], sort_keys=True, default=str)
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"
