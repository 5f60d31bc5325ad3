package io.ferro.expr

import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Types
import io.ferro.wire.Message.record

/**
 * The native functions of structs, arrays and maps, and loops over arrays. Spark's functions are
 * composed from these. Each evaluates its arguments once, and gives null for a null container.
 */
object Nested {

  /** A function's arguments each take a register, so more items than this go through a list. */
  private val MostHeld = 24

  /** A primitive of nested values. `items` are the types of the elements or fields that it handles. */
  def function(name: String, dataType: DataType, items: DataType*)(args: Node*): Node = {
    // Spark gives each element of an `array<void>` eight bytes.
    val types = items.map(item => Types.translate(if (item == NullType) LongType else item))
    Node(
      record("primitive", "function" -> name, "on_error" -> "raise", "types" -> types),
      dataType,
      args: _*)
  }

  def elementType(array: Node): DataType = array.dataType.asInstanceOf[ArrayType].elementType

  def size(array: Node): Node = function("size", IntegerType)(array)

  /** `index` counts from 0. Null outside the array. */
  def element(array: Node, index: Node): Node =
    function("element", elementType(array), elementType(array))(array, index)

  def field(struct: Node, index: Int): Node = {
    val all = struct.dataType.asInstanceOf[StructType]
    val dataType = all(index).dataType
    function("field", dataType, dataType)(struct, int(index), int(all.length))
  }

  /** `struct` should be a variable. */
  def fields(struct: Node): Seq[Node] =
    struct.dataType.asInstanceOf[StructType].indices.map(field(struct, _))

  def keys(map: Node): Node = function("map_keys", ArrayType(mapType(map).keyType))(map)
  def values(map: Node): Node = function("map_values", ArrayType(mapType(map).valueType))(map)

  def arrayOf(elementType: DataType, items: Seq[Node]): Node =
    make("array", ArrayType(elementType), Seq(elementType), items)

  def structOf(dataType: DataType, items: Seq[Node]): Node =
    make("struct", dataType, items.map(_.dataType), items)

  /** The keys are taken as they are. */
  def mapOf(keys: Node, values: Node): Node =
    function("make_map", MapType(elementType(keys), elementType(values)))(keys, values)

  def flatten(arrays: Node): Node = {
    val array = elementType(arrays).asInstanceOf[ArrayType]
    function("flatten", array, array.elementType)(arrays)
  }

  def concat(arrays: Node*): Node = flatten(arrayOf(arrays.head.dataType, arrays))

  /** Leaves out nulls. */
  def join(strings: Node, separator: Node): Node = function("join", StringType)(strings, separator)

  /** The index of the first element that equals `item`, or else -1. */
  def find(array: Node, item: Node): Node =
    findStored(NestedOrder.equalityKeys(array), NestedOrder.equalityKey(item))

  def contains(array: Node, item: Node): Node = less(int(-1), find(array, item))
  def hasNull(array: Node): Node = less(int(-1), findStored(array, nullOf(elementType(array))))

  /** An array of `item(0)`, `item(1)` and so on. A negative count gives an empty one. */
  def tabulate(count: Node)(item: Node => Node): Node =
    collect(count)((index, list) => append(list, Seq(item(index))))

  /** The same, without the indices that fail `keep`. */
  def tabulateIf(count: Node)(keep: Node => Node)(item: Node => Node): Node =
    collect(count) { (index, list) =>
      val longer = append(list, Seq(item(index)))
      caseWhen(keep(index) -> longer)(list.as(longer.dataType))
    }

  /** `change` gets an element, which it should use once, and its index. */
  def transform(array: Node)(change: (Node, Node) => Node): Node =
    let(array)(a => tabulate(size(a))(i => change(element(a, i), i)))

  def filter(array: Node)(keep: (Node, Node) => Node): Node =
    let(array)(a => tabulateIf(size(a))(i => keep(element(a, i), i))(element(a, _)))

  /** The elements at an array of indices. */
  def take(array: Node, indices: Node): Node =
    let(array)(a => transform(indices)((index, _) => element(a, index)))

  /** `step` gets the value so far and an element. A null array counts as empty. */
  def foldElements(array: Node, first: Node)(step: (Node, Node) => Node): Node =
    let(array)(a => loop(first, size(a))((i, soFar) => step(soFar, element(a, i))))

  /** The same in the memory of two steps. `array` must be a variable. */
  def foldInPlace(array: Node, first: Node)(step: (Node, Node) => Node): Node =
    let(first, function("begin_fold", BinaryType)()) { (start, fold) =>
      // The function moves or keeps a value of bytes. Any other just waits in its register.
      def passing(name: String, values: Node*) =
        if (isBytes(values.last.dataType)) function(name, values.last.dataType)(fold +: values: _*)
        else let(
          values.last,
          function(name, BinaryType)(fold +: values.map(_ => nullOf(BinaryType)): _*))((value, _) =>
          value)
      passing(
        "end_fold",
        foldElements(array, start)((soFar, item) => passing("end_step", soFar, step(soFar, item))))
    }

  def isBytes(dataType: DataType): Boolean =
    dataType.isInstanceOf[StringType] || dataType == BinaryType || Types.isNested(dataType)

  /** Arithmetic on indices and sizes, which does not overflow in a `BIGINT`. */
  def plus(a: Node, b: Node): Node = call("add", LongType, OnError.Wrap)(a, b)
  def minus(a: Node, b: Node): Node = call("subtract", LongType, OnError.Wrap)(a, b)
  def less(a: Node, b: Node): Node = compare("less", convert(a, LongType), convert(b, LongType))

  private def findStored(array: Node, item: Node) =
    function("find", IntegerType, elementType(array))(array, item)

  private def mapType(map: Node) = map.dataType.asInstanceOf[MapType]

  /** A list has the type of an array of what was last appended. */
  private def newList(capacity: Node) = function("new_list", BinaryType)(capacity)

  private def append(list: Node, items: Seq[Node]) =
    function("append", ArrayType(items.last.dataType), items.map(_.dataType): _*)(list +: items: _*)

  private def collect(count: Node)(step: (Node, Node) => Node) = let(count) { n =>
    val list = loop(newList(n), n)(step)
    function("list_to_array", list.dataType, elementType(list))(list)
  }

  private def make(kind: String, dataType: DataType, types: Seq[DataType], items: Seq[Node]) = {
    val groups = items.foldLeft(Vector(Vector.empty[Node])) { (groups, item) =>
      val fits = groups.last.isEmpty || groups.last.length + item.registers <= MostHeld
      if (fits) groups.init :+ (groups.last :+ item) else groups :+ Vector(item)
    }
    if (groups.length == 1) function(s"make_$kind", dataType, types: _*)(items: _*)
    else {
      val list = groups.foldLeft(newList(int(items.length)))(append(_, _).as(BinaryType))
      function(s"list_to_$kind", dataType, types: _*)(list)
    }
  }
}
