package io.ferro.expr

import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types._

import io.ferro.expr.Nested._
import io.ferro.expr.Node._
import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Types.isNested

/**
 * The order, equality and hash of nested values. Their bytes tell whether they are equal, unless
 * they hold floats, and nothing more.
 */
private[expr] object NestedOrder {

  /** A flat value that has the same order. */
  def orderKey(value: Node, withValue: Boolean = false): Node =
    if (!isNested(value.dataType)) value
    else {
      val (parts, shape) = shapeOf(value.dataType)
      function("order_key", BinaryType, parts: _*)(value, bytes(shape), boolean(withValue))
    }

  /** A flat value that equals the same values. */
  def equalityKey(value: Node): Node =
    if (needsKey(value.dataType)) orderKey(value)
    else if (isNested(value.dataType)) value.as(BinaryType)
    else value

  /** The same for a constant. */
  def equalityKey(value: Any, dataType: DataType): Message =
    if (needsKey(dataType)) Types.scalar(OrderKey.of(value, dataType), BinaryType)
    else Types.scalar(value, dataType)

  def equalityKeys(array: Node): Node =
    if (needsKey(elementType(array))) orderKeys(array) else array

  /** The indices of the elements, in the order of a stable sort. */
  def sortedIndices(
      array: Node,
      descending: Node = boolean(false),
      nullsFirst: Node = boolean(true),
      signedZeros: Boolean = false): Node =
    indices("sorted_indices", orderKeys(array), descending, nullsFirst, boolean(signedZeros))

  /** For each element, the index of the first or last one that equals it. Null equals null. */
  def equalIndices(array: Node, last: Boolean = false): Node =
    indices("equal_indices", equalityKeys(array), boolean(last))

  /** The same value, with one zero and one NaN. */
  def normalized(value: Node): Node = value.dataType match {
    case other if !hasFloats(other) => value
    case _: ArrayType => transform(value)((item, _) => normalized(item))
    case struct: StructType => unlessNull(value)(s => structOf(struct, fields(s).map(normalized)))
    case _ => Lambdas.over(value)(NormalizeNaNAndZero)
  }

  /** What `Node.fold` gives for arguments of which some are nested. */
  def fold(name: String, dataType: DataType, args: Seq[Node]): Node = name match {
    case "greatest" => args.reduceLeft(extreme("greater"))
    case "least" => args.reduceLeft(extreme("less"))
    case _ => hash(name, args.head.as(dataType), args.tail)
  }

  private def extreme(comparison: String)(first: Node, second: Node) =
    let(first, second)((a, b) => caseWhen(or(isNull(a), compare(comparison, b, a)) -> b)(a))

  /** Spark hashes each flat part in turn, and skips nulls. */
  private def hash(name: String, seed: Node, values: Seq[Node]): Node =
    values.span(value => !isNested(value.dataType)) match {
      case (Seq(), Seq()) => seed
      case (Seq(), nested) => hash(name, hashNested(name, seed, nested.head), nested.tail)
      case (flat, rest) => hash(name, Node.fold(name, seed.dataType, seed +: flat), rest)
    }

  private def hashNested(name: String, seed: Node, value: Node): Node = let(seed, value) { (h, v) =>
    v.dataType match {
      case _: StructType => hash(name, h, fields(v))
      case _: ArrayType => foldElements(v, h)((soFar, item) => hash(name, soFar, Seq(item)))
      case other if Shim.isVariant(other) => throw Unsupported("a variant's hash is not supported")
      case _ =>
        loop(h, size(keys(v))) { (i, soFar) =>
          hash(name, soFar, Seq(element(keys(v), i), element(values(v), i)))
        }
    }
  }

  private def needsKey(dataType: DataType) =
    isNested(dataType) && (hasFloats(dataType) || Types.hasVariant(dataType))

  private def hasFloats(dataType: DataType) =
    Types.parts(dataType).exists(part => part == FloatType || part == DoubleType)

  private def orderKeys(array: Node) =
    if (isNested(elementType(array))) transform(array)((item, _) => orderKey(item)) else array

  private def indices(name: String, keys: Node, flags: Node*) =
    function(name, ArrayType(IntegerType), elementType(keys))(keys +: flags: _*)

  /** A type's parts, with each one's children side by side, and a `ShapePart` for each. */
  private def shapeOf(dataType: DataType): (Seq[DataType], Array[Byte]) = {
    val parts = ArrayBuffer(dataType)
    val words = ArrayBuffer.empty[Int]
    while (words.length < 2 * parts.length) {
      val part = parts(words.length / 2)
      if (part.isInstanceOf[MapType] || Shim.isVariant(part))
        throw Unsupported("maps and variants have no order")
      val children = Types.children(part)
      words += (if (isNested(part)) parts.length else 0)
      words += (if (part.isInstanceOf[ArrayType]) -1 else children.length)
      parts ++= children
    }
    val shape = ByteBuffer.allocate(4 * words.length).order(ByteOrder.LITTLE_ENDIAN)
    words.foreach(shape.putInt)
    (parts.toSeq, shape.array)
  }
}
