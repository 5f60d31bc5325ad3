package io.ferro.expr

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util._
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Types

/** A value with its dates and timestamps in the calendar of `java.sql`, which is Julian until 1582. */
final case class InHybridCalendar(child: Expression) extends UnaryExpression with CodegenFallback {
  override def dataType: DataType = child.dataType

  override protected def nullSafeEval(value: Any): Any = rebased(value, dataType)

  private def rebased(value: Any, of: DataType): Any = {
    def each(items: ArrayData, of: DataType) =
      new GenericArrayData(items.toObjectArray(of).map(rebased(_, of)))
    (value, of) match {
      case (days: Int, DateType) => RebaseDateTime.rebaseGregorianToJulianDays(days)
      case (micros: Long, TimestampType) => RebaseDateTime.rebaseGregorianToJulianMicros(micros)
      case (row: InternalRow, struct: StructType) =>
        InternalRow.fromSeq(row.toSeq(struct).lazyZip(struct).map((it, f) =>
          rebased(it, f.dataType)))
      case (items: ArrayData, ArrayType(element, _)) => each(items, element)
      case (map: MapData, MapType(key, item, _)) =>
        new ArrayBasedMapData(each(map.keyArray(), key), each(map.valueArray(), item))
      case _ => value
    }
  }

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}

object InHybridCalendar {
  def of(value: Expression): Expression =
    if (hasTimes(value.dataType)) InHybridCalendar(value) else value

  /** Spark takes the rows that change. */
  private[expr] def translate(value: Node): Node =
    let(value)(it => caseWhen(isEarly(it) -> leaveToSpark(it.dataType))(it))

  private def isEarly(value: Node): Node = value.dataType match {
    case other if !hasTimes(other) => boolean(false)
    case DateType =>
      compare("less", value, literal(RebaseDateTime.lastSwitchGregorianDay, DateType))
    case TimestampType =>
      compare("less", value, literal(RebaseDateTime.lastSwitchGregorianTs, TimestampType))
    case _: StructType => let(value)(it => or(Nested.fields(it).map(isEarly): _*))
    case _: MapType => let(value)(it => or(isEarly(Nested.keys(it)), isEarly(Nested.values(it))))
    case _ => Nested.foldElements(value, boolean(false))((any, item) => or(any, isEarly(item)))
  }

  private def hasTimes(dataType: DataType) =
    Types.parts(dataType).exists(it => it == DateType || it == TimestampType)
}
