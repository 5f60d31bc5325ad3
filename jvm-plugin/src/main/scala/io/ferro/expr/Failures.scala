package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._

object Failures {

  /** False only for expressions that are known never to raise an error. */
  def mayFail(e: Expression): Boolean = e.exists {
    case cast: Cast => !Cast.canUpCast(cast.child.dataType, cast.dataType)
    case _: LeafExpression | _: Alias | _: BinaryComparison | _: And | _: Or | _: Not => false
    case _: IsNull | _: IsNotNull | _: In | _: InSet | _: If | _: CaseWhen | _: Coalesce => false
    case _: GetStructField | _: Size | _: MapKeys | _: MapValues => false
    case _: CreateNamedStruct => false
    case _ => true
  }
}
