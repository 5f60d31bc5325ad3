package io.ferro.expr

import java.io.ByteArrayOutputStream

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util.ArrayData
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.wire.Types

/**
 * Bytes that compare as the struct or array `child` does, which its own bytes do not. The format is
 * that of `kernels/expr/nested/order_key.cuh`.
 *
 * @param withValue
 *   attaches the value, for [[ValueOfKey]]
 */
final case class OrderKey(child: Expression, withValue: Boolean = false)
    extends UnaryExpression
    with CodegenFallback {

  override def dataType: DataType = BinaryType

  override protected def nullSafeEval(value: Any): Any = {
    val key = OrderKey.of(value, child.dataType)
    if (!withValue) key
    else {
      val bytes = Types.nestedBytes(value, child.dataType)
      key ++ bytes ++ Array.tabulate(4)(i => (bytes.length >> 8 * i).toByte)
    }
  }

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}

/** The value that is attached to an [[OrderKey]]. */
final case class ValueOfKey(child: Expression, dataType: DataType)
    extends UnaryExpression
    with CodegenFallback {

  override protected def nullSafeEval(key: Any): Any = {
    val bytes = key.asInstanceOf[Array[Byte]]
    val size = BigInt(bytes.takeRight(4).reverse).toInt
    Types.nestedValue(bytes.dropRight(4).takeRight(size), dataType)
  }

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}

object OrderKey {
  private val EndMark = 0
  private val NullMark = 1
  private val ValueMark = 2

  /** What native operators can sort in place of `value`. */
  def sortable(value: Expression): Expression =
    if (Types.isNested(value.dataType)) OrderKey(value) else value

  /** Applies `choose`, which picks a value of a column by its order, to a column of any type. */
  def choosing(value: Expression)(choose: Expression => Expression): Expression =
    if (!Types.isNested(value.dataType)) choose(value)
    else ValueOfKey(choose(OrderKey(value, withValue = true)), value.dataType)

  private[expr] def of(nested: Any, dataType: DataType): Array[Byte] = {
    val out = new ByteArrayOutputStream
    def signed(value: BigInt, bytes: Int): Unit =
      for (i <- bytes - 1 to 0 by -1) out.write((value.flipBit(8 * bytes - 1) >> 8 * i).toInt)
    def item(value: Any, dataType: DataType): Unit =
      if (value == null) out.write(NullMark) else { out.write(ValueMark); put(value, dataType) }
    def put(value: Any, dataType: DataType): Unit = (value, dataType) match {
      case (row: InternalRow, StructType(fields)) =>
        for (i <- fields.indices) item(row.get(i, fields(i).dataType), fields(i).dataType)
      case (array: ArrayData, ArrayType(element, _)) =>
        array.foreach(element, (_, value) => item(value, element))
        out.write(EndMark)
      case (text: UTF8String, _) => put(text.getBytes, BinaryType)
      case (bytes: Array[Byte], _) =>
        bytes.flatMap(b => if (b == 0 || b == 1) Seq(1, b + 1) else Seq(b.toInt)).foreach(out.write)
        out.write(0)
      case (number: Number, FloatType | DoubleType) =>
        val bits = java.lang.Double.doubleToLongBits(number.doubleValue + 0.0)
        signed(if (bits < 0) bits ^ Long.MaxValue else bits, 8)
      case (number: Decimal, decimal: DecimalType) =>
        signed(number.toJavaBigDecimal.setScale(decimal.scale).unscaledValue, decimal.defaultSize)
      case (flag: Boolean, _) => signed(if (flag) 1 else 0, 1)
      case _ => signed(value.asInstanceOf[Number].longValue, dataType.defaultSize)
    }
    put(nested, dataType)
    out.toByteArray
  }
}
