"""Has both engines write the same rows, and compares their files."""

import io
import re
from pathlib import Path

import pyarrow.parquet as pq
from py4j.protocol import Py4JJavaError

from checks import assert_same
from testkit import outcome, session

WRITER = b"writer.model.name"


def contents(folder):
    """All that is in a folder, hidden files too, without the job's random id."""
    names = (str(path.relative_to(folder)) for path in Path(folder).rglob("*"))
    return sorted(re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "ID", n) for n in names)


def files(folder):
    return sorted(Path(folder).rglob("*.parquet"))


def is_ferros(file):
    return pq.read_metadata(file).metadata.get(WRITER) == b"ferro"


def statistics(file):
    """Those of each chunk. As text, they tell -0.0 from 0.0 and find NaN equal to itself."""
    footer = pq.read_metadata(file)
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return [
        (chunk.path_in_schema, chunk.compression, chunk.num_values, _bounds(chunk.statistics))
        for chunk in chunks
    ]


def _bounds(known):
    return known and repr((known.null_count, known.has_min_max and (known.min_raw, known.max_raw)))


def _as_pyarrow_reads(file):
    """The rows as bytes, since Python holds neither every date nor every string."""
    table = pq.ParquetFile(file, coerce_int96_timestamp_unit="us").read().combine_chunks()
    rewritten = io.BytesIO()
    pq.write_table(table.replace_schema_metadata(), rewritten, use_dictionary=False)
    return rewritten.getvalue()


class Writes:
    def __init__(self, spark, folder):
        self.spark = spark
        self.expected, self.got = folder / "spark", folder / "ferro"

    def run(self, sql, settings=None, ferro=outcome.STRICT, **arguments):
        """Gives each engine's failure, or None. The arguments are those of `write.save`."""
        failures = []
        for folder, engine in ((self.expected, outcome.SPARK), (self.got, ferro)):
            with session.configured(self.spark, {**(settings or {}), **engine}):
                try:
                    self.spark.sql(sql).write.save(str(folder), "parquet", **arguments)
                    failures.append(None)
                except Py4JJavaError as error:
                    failures.append(outcome.failure(self.spark, error.java_exception))
        return failures

    def agree(self, sql, settings=None, same_groups=True, **arguments):
        """Asserts that Ferro writes what Spark does. Gives Ferro's files."""
        assert self.run(sql, settings, **arguments) == [None, None]
        return self.compare(same_groups)

    def compare(self, same_groups=True):
        assert contents(self.got) == contents(self.expected)
        for theirs, ours in zip(files(self.expected), files(self.got), strict=True):
            want, have = pq.read_metadata(theirs), pq.read_metadata(ours)
            assert have.metadata == {**want.metadata, WRITER: b"ferro"}
            assert have.schema.equals(want.schema)
            assert _as_pyarrow_reads(ours) == _as_pyarrow_reads(theirs)
            assert not same_groups or statistics(ours) == statistics(theirs)
        if files(self.got):
            assert_same(*map(self.read, (self.expected, self.got)))
        return files(self.got)

    def read(self, folder, engine=outcome.SPARK):
        """The rows or, if they would be slow to collect, a sum of their hashes."""
        many = sum(pq.read_metadata(file).num_rows for file in files(folder)) > 500
        wanted = "count(*), sum(hash(*))" if many else "*"
        return outcome.run(self.spark, f"SELECT {wanted} FROM parquet.`{folder}`", engine)
