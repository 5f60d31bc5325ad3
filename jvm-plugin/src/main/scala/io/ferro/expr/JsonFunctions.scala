package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Node._
import io.ferro.wire.CodePointTables

object JsonFunctions extends TextFamily("JSON") {
  private val PathLimits = s"The path must be a constant of at most ${JsonPath.MaxSteps} steps."

  rule[GetJsonObject]("get_json_object", PathLimits) { e =>
    val path = JsonPath(known[UTF8String](e.path, "a JSON path").toString)
    val nameParts = if (path.isRoot) CodePointTables.nameParts else Array.empty[Byte]
    primitive("json_get", e.dataType)(e.json, bytes(path.encoded), bytes(nameParts))
  }

  rule[JsonToStructs]("from_json", JsonReading.Limits)(JsonReading.fromJson)
  rule[JsonRecords]()(JsonReading.records)
  rule[JsonTupleRow]("json_tuple", "The names must be constants.") { e =>
    JsonReading.tuple(
      e.children.head,
      e.children.tail.map(known[UTF8String](_, "a name in json_tuple").toString),
      e.dataType)
  }
}
