package org.apache.spark.sql.execution.ferro.files

import java.io.InputStream

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.csv.{CSVHeaderChecker, CSVOptions, UnivocityParser}
import org.apache.spark.sql.catalyst.util.{CaseInsensitiveMap, FailureSafeParser}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType

/** How Spark reads a CSV scan's lines. `stored` and `output` may include the corrupt record. */
final class SparkCsv private (
    val options: CSVOptions,
    withoutHeader: CSVOptions,
    stored: StructType,
    val output: StructType)
    extends Serializable {

  val fields: StructType = withoutCorruptRecord(stored)
  val wantedFields: StructType = withoutCorruptRecord(output)

  val mayPrune: Boolean = Shim.prunesColumns(options, output)

  /** Whether Spark looks only at the wanted fields, and so does not count a line's. */
  def isPruned: Boolean = mayPrune && (wantedFields.isEmpty || wantedFields.length < fields.length)

  private def withoutCorruptRecord(schema: StructType) =
    StructType(schema.filter(_.name != options.columnNameOfCorruptRecord))

  /** Spark's parser, for some of the lines of one split. */
  final class Parser(filters: Seq[Filter]) {
    private val corrupt = options.columnNameOfCorruptRecord
    private val strict = new UnivocityParser(
      fields,
      wantedFields,
      options,
      filters.filterNot(_.references.contains(corrupt)))
    private val byMode =
      new FailureSafeParser[String](strict.parse(_), options.parseMode, output, corrupt)

    def checkHeader(line: String, path: String): Unit =
      UnivocityParser.parseIterator(Iterator.single(line), strict, checker(options, path), output)

    /** The rows of a `multiLine` file, or of some of its later records. */
    def parseStream(in: InputStream, path: String, startsFile: Boolean): Iterator[InternalRow] = {
      val header = checker(if (startsFile) options else withoutHeader, path)
      UnivocityParser.parseStream(in, strict, header, output)
    }

    private def checker(by: CSVOptions, path: String) = {
      val named = if (mayPrune) wantedFields else fields
      new CSVHeaderChecker(named, by, s"CSV file: $path", isStartOfFile = true)
    }

    /** The tokenizer prunes columns only once it has seen a line. */
    def passFirstLine(): Unit = strict.tokenizer.parseLine(options.delimiter)

    def parse(line: String): Option[InternalRow] = byMode.parse(line).nextOption()
  }
}

object SparkCsv {
  def apply(scan: FileSourceScanExec): SparkCsv = {
    val (conf, relation) = (scan.conf, scan.relation)
    def options(others: (String, String)*) = new CSVOptions(
      CaseInsensitiveMap(relation.options) ++ others,
      conf.csvColumnPruning,
      conf.sessionLocalTimeZone,
      conf.columnNameOfCorruptRecord)
    new SparkCsv(options(), options("header" -> "false"), relation.dataSchema, scan.requiredSchema)
  }
}
