package io.ferro.files

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{FileSourceScanExec, FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.types.{MetadataBuilder, StringType}
import org.apache.spark.unsafe.types.UTF8String

/** `input_file_name`, as the last column of a scan. Only Ferro's scan fills that in. */
object FileNames {
  private val Mark = "ferro.fileName"

  def isOne(column: Attribute): Boolean = column.metadata.contains(Mark)

  def newColumn: Attribute = {
    val metadata = new MetadataBuilder().putBoolean(Mark, true).build()
    AttributeReference("input_file_name", StringType, nullable = false, metadata)()
  }

  def constant(column: Attribute): SplitConstant =
    SplitConstant(column, file => UTF8String.fromString(file.urlEncodedPath))

  /** The same projections and filters of a scan, reading that column in place of the function. */
  def asColumn(top: SparkPlan): Option[SparkPlan] = {
    val name = newColumn
    def reading[E <: Expression](e: E) = e.transformUp { case _: InputFileName =>
      name
    }.asInstanceOf[E]
    def withName(node: SparkPlan): Option[SparkPlan] = (node match {
      case _ if node.expressions.exists(_.exists(asksForBlock)) => None
      case scan: FileSourceScanExec => Some(scan.copy(output = scan.output :+ name))
      case ProjectExec(list, child) =>
        val own = list.map {
          // An alias would otherwise take on the column's mark.
          case alias @ Alias(_: InputFileName, _) =>
            alias.withNewChildren(Seq(KnownNotNull(name))).asInstanceOf[Alias]
          case other => reading(other)
        }
        withName(child).map(ProjectExec(if (node eq top) own else own :+ name, _))
      case FilterExec(condition, child) => withName(child).map(FilterExec(reading(condition), _))
      case _ => None
    }).map(taggedAs(node))
    withName(top).map(it =>
      if (top.isInstanceOf[ProjectExec]) it else taggedAs(top)(ProjectExec(top.output, it)))
  }

  private def asksForBlock(e: Expression) =
    e.isInstanceOf[InputFileBlockStart] || e.isInstanceOf[InputFileBlockLength]

  private def taggedAs(original: SparkPlan)(copy: SparkPlan) = {
    copy.copyTagsFrom(original)
    copy
  }
}
