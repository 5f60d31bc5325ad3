package io.ferro.expr

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.catalyst.util.{CaseInsensitiveMap, FailFastMode, ParseMode}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.TextBasedFileFormat
import org.apache.spark.sql.types.{BinaryType, DecimalType, StringType, TimestampType}
import org.apache.spark.unsafe.types.ByteArray

import io.ferro.expr.Node._
import io.ferro.wire.{CodePointTables, Unsupported}

/** How Spark 3.5 differs from 4.1. */
object Dialect extends SparkDialect {
  private val ComputedPosition = "a computed position in binary"

  override private[expr] def families: Seq[Family] = Seq(JavaStrings, Appending, Json)

  override private[expr] def secondsOverflow: OnError = OnError.Wrap

  override private[expr] def roundsNegation: Boolean = false

  override private[expr] def longestJsonName: Int = Int.MaxValue

  /** It trims first, and so takes ' T7' for a time of day. */
  override private[expr] def timestampText(value: Node): Node = {
    val blanks = ((0 to ' ') :+ 0x7f).map(_.toChar).mkString
    primitive("trim_left", StringType)(value, TextFunctions.string(blanks))
  }

  override private[expr] def constrain(value: Node, to: StringType, onError: OnError): Node = value

  override private[expr] def requireNormalizedMapKeys(): Unit = refuse("a map with float keys")

  override private[expr] def requireWholeSplits(): Unit = refuse("an empty delimiter")

  override protected val refusal: PartialFunction[TreeNode[_], String] = difference.andThen(reason)

  private def difference: PartialFunction[TreeNode[_], String] = {
    case _: BloomFilterMightContain | _: BloomFilterAggregate => "a bloom filter"
    // It counts UTF-16 units.
    case _: RegExpInStr => "regexp_instr"
    case e: RegExpReplace if e.pos != Literal(1) => "regexp_replace from a position"
    // It tells -0.0 from 0.0.
    case e: ArraySetLike if hasFloats(e.asInstanceOf[Expression]) => "a set of floats"
    case e: ArraysOverlap if hasFloats(e.left) => "a set of floats"
    // It goes by way of a double, or differs for extreme exponents.
    case Cast(from, _: DecimalType, _, _)
        if Seq(TimestampType, StringType).contains(from.dataType) =>
      s"a cast from ${from.dataType.sql} to DECIMAL"
    // Its sums of positions overflow.
    case e: Substring if e.dataType == BinaryType && !isSmall(e.pos) => ComputedPosition
    case e: Overlay if e.dataType == BinaryType && !Seq(e.pos, e.len).forall(isSmall) =>
      ComputedPosition
    case e: StaticInvoke if e.staticObject == classOf[ByteArray] && !isLength(e.arguments(1)) =>
      "padding binary to a computed length"
    case NullIndex() => NullIndex.Text
    // It words an error by whether the file has given a row yet.
    case scan: FileSourceScanExec if failsOnBadLine(scan) => "FAILFAST, or a checked header,"
  }

  private def isLength(e: Expression) = isSmall(e) && e.eval().asInstanceOf[Int] >= 0

  private def failsOnBadLine(scan: FileSourceScanExec) =
    scan.relation.fileFormat.isInstanceOf[TextBasedFileFormat] && {
      val options = CaseInsensitiveMap(scan.relation.options)
      options.get("mode").map(ParseMode.fromString).contains(FailFastMode) ||
      options.get("enforceSchema").exists("false".equalsIgnoreCase)
    }

  private def reason(what: String) = s"$what is not supported on Spark 3.5"

  private def refuse(what: String) = throw Unsupported(reason(what))

  private object Appending extends Family("Arrays") {
    rule[ArrayAppend]("array_append") { e =>
      unlessNull(e.left)(a => Nested.concat(a, Nested.arrayOf(e.right.dataType, Seq(e.right))))
    }
  }

  private object Json extends Family("JSON") {
    rule[StructsToJson]("to_json", JsonWriting.Limits)(e =>
      JsonWriting.toJson(e.child, e.options, e.timeZoneId))
  }

  /** What Spark 3.5 does on a `java.lang.String`, and Spark 4 by its own rules or by ICU's. */
  private object JavaStrings extends TextFamily("Strings") {
    rule[Upper]("upper, ucase") { e =>
      val language = Locale.getDefault.getLanguage
      if (Seq("az", "lt", "tr").contains(language)) refuse(s"upper in the language $language")
      primitive("java_upper", e.dataType)(e.child, bytes(upper))
    }

    rule[StringTranslate]("translate") { e =>
      primitive("translate", e.dataType)(children(e).map(javaString): _*)
    }

    private lazy val upper: Array[Byte] = {
      val letters = Iterator.range(0, Character.MAX_CODE_POINT).filter { point =>
        Character.isLowerCase(point) || Character.isTitleCase(point)
      }
      CodePointTables.pack(CodePointTables.caseMap(letters)(_.toUpperCase(Locale.ROOT)))
    }
  }
}
