"""A map is an array of its entries to a function, as it is to cuDF."""

from collections.abc import Callable

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, MapType, StructField, StructType


def as_entries(of: DataType) -> DataType:
    if isinstance(of, MapType):
        return as_entries(_entries(of))
    if isinstance(of, ArrayType):
        return ArrayType(as_entries(of.elementType), of.containsNull)
    if isinstance(of, StructType):
        fields = (
            StructField(it.name, as_entries(it.dataType), it.nullable, it.metadata) for it in of
        )
        return StructType(list(fields))
    return of


def to_entries(df: DataFrame) -> DataFrame:
    return _each_column(df, df.schema, lambda value, inner: inner(F.map_entries(value)))


def from_entries(df: DataFrame, schema: StructType) -> DataFrame:
    return _each_column(df, schema, lambda value, inner: F.map_from_entries(inner(value)))


def _entries(of: MapType) -> ArrayType:
    entry = (
        StructType().add("key", of.keyType, False).add("value", of.valueType, of.valueContainsNull)
    )
    return ArrayType(entry, False)


def _each_column(
    df: DataFrame,
    schema: StructType,
    for_map: Callable[[Column, Callable[[Column], Column]], Column],
) -> DataFrame:
    """`for_map` also gets the conversion of a map's entries."""

    def converted(value: Column, of: DataType) -> Column:
        if as_entries(of) == of:
            return value
        if isinstance(of, MapType):
            return for_map(value, lambda entries: converted(entries, _entries(of)))
        if isinstance(of, ArrayType):
            return F.transform(value, lambda element: converted(element, of.elementType))
        assert isinstance(of, StructType)
        fields = [converted(value[it.name], it.dataType).alias(it.name) for it in of]
        return F.when(value.isNotNull(), F.struct(*fields))

    if as_entries(schema) == schema:
        return df
    by_place = df.toDF(*(f"c{at}" for at in range(len(schema))))
    return by_place.select(
        [converted(by_place[at], it.dataType).alias(it.name) for at, it in enumerate(schema)]
    )
