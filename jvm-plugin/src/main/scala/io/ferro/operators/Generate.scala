package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.GenerateExec
import org.apache.spark.sql.types._

import io.ferro.expr.JsonTupleRow
import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.wire.Unsupported

/** Repeats each row once for each element, and then picks each copy's element by its number. */
private object Generate
    extends Operator[GenerateExec](
      "`explode`, `posexplode`, `inline`, their `_outer` forms, `stack`, `json_tuple`, and the copies that " +
        "`INTERSECT ALL` and `EXCEPT ALL` make.") {

  override def height(node: GenerateExec): Int = 5

  override def lower(node: GenerateExec, fusion: Fusion): Table = node.generator match {
    case JsonTuple(arguments) =>
      val kept = node.requiredChildOutput
      val input = fusion.input(node.child).project(kept :+ JsonTupleRow(arguments))
      input.project(kept ++ arguments.tail.indices.map(GetStructField(
        input.column(kept.length),
        _)))
    case _ => repeating(node, fusion)
  }

  private def repeating(node: GenerateExec, fusion: Fusion): Table = {
    val (kept, arguments) = (node.requiredChildOutput, node.generator.children)
    val input = fusion.input(node.child).project(kept ++ arguments)
    val columns = input.columns.indices.map(input.column)
    val copy = BoundReference(columns.length, IntegerType, nullable = false)
    val (count, results) = rows(node.generator, columns.drop(kept.length), copy)

    // An outer generator makes one row of nulls out of none.
    val copies = if (node.outer) Greatest(Seq(count, Cast(Literal(1), count.dataType))) else count
    def orNull(result: Expression) =
      if (!node.outer) result
      else If(LessThan(Cast(copy, count.dataType), count), result, Literal(null, result.dataType))

    input
      .project(columns :+ copies)
      .followedBy("repeat")
      .named(input.columns :+ Table.newColumn(IntegerType, nullable = false))
      .project(columns.take(kept.length) ++ results.map(orNull))
  }

  /** How many rows the generator makes of `arguments`, and the columns of row number `copy`. */
  private def rows(
      generator: Generator,
      arguments: Seq[Expression],
      copy: Expression): (Expression, Seq[Expression]) = generator match {
    case _: Explode | _: PosExplode | _: Inline =>
      val arrays = arguments.head.dataType match {
        case _: MapType => Seq(MapKeys(arguments.head), MapValues(arguments.head))
        case _ => arguments
      }
      val items = arrays.map(GetArrayItem(_, copy, failOnError = false))
      val columns = items.head.dataType match {
        case struct: StructType if generator.isInstanceOf[Inline] =>
          struct.indices.map(GetStructField(items.head, _))
        case _ => items
      }
      val count = Size(arrays.head, legacySizeOfNull = false)
      (count, if (generator.isInstanceOf[PosExplode]) copy +: columns else columns)

    case stack: Stack =>
      val width = stack.elementSchema.length
      val lines = arguments.tail.grouped(width).zipWithIndex.toSeq
      val columns = (0 until width).map { column =>
        CaseWhen(lines.collect {
          case (line, row) if column < line.length => EqualTo(copy, Literal(row)) -> line(column)
        })
      }
      (arguments.head, columns)

    case _: ReplicateRows => (arguments.head, arguments.tail)
    case other => throw Unsupported(s"generator ${other.prettyName} is not supported")
  }
}
