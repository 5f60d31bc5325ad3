package io.ferro.expr

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.catalyst.util.FailFastMode
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat
import org.apache.spark.sql.execution.ferro.SparkCsv
import org.apache.spark.sql.types.StringType

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

/** How Spark 3.5 differs from 4.1. */
object Dialect extends SparkDialect {
  override private[expr] def families: Seq[Family] = Seq(JavaStrings)

  override private[expr] def secondsOverflow: OnError = OnError.Wrap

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
    // It words an error by whether the file has given a row yet.
    case scan: FileSourceScanExec if failsOnBadCsv(scan) => "CSV with FAILFAST or a checked header"
  }

  private def failsOnBadCsv(scan: FileSourceScanExec) =
    scan.relation.fileFormat.isInstanceOf[CSVFileFormat] && {
      val options = SparkCsv(scan).options
      options.parseMode == FailFastMode || !options.enforceSchema
    }

  private def reason(what: String) = s"$what is not supported on Spark 3.5"

  private def refuse(what: String) = throw Unsupported(reason(what))

  /** What Spark 3.5 does on a `java.lang.String`, and Spark 4 by its own rules or by ICU's. */
  private object JavaStrings extends TextFamily("Strings") {
    rule[Upper]("upper, ucase") { e =>
      val language = Locale.getDefault.getLanguage
      if (Seq("az", "lt", "tr").contains(language)) refuse(s"upper in the language $language")
      text("java_upper", e.dataType)(e.child, bytes(upper))
    }

    rule[StringTranslate]("translate") { e =>
      text("translate", e.dataType)(children(e).map(javaString): _*)
    }

    private lazy val upper: Array[Byte] = {
      val letters = Iterator.range(0, Character.MAX_CODE_POINT).filter { point =>
        Character.isLowerCase(point) || Character.isTitleCase(point)
      }
      CodePointTables.pack(CodePointTables.caseMap(letters)(_.toUpperCase(Locale.ROOT)))
    }
  }
}
