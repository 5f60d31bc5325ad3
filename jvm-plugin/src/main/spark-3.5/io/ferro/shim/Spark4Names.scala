package io.ferro.shim

import org.apache.spark.sql.catalyst.expressions.TimeAdd
import org.apache.spark.sql.catalyst.plans.logical.PythonMapInArrow
import org.apache.spark.sql.execution.RDDScanExec

/** Spark 4's names for classes of Spark 3.5. */
trait Spark4Names {
  type MapInArrow = PythonMapInArrow
  type OneRowRelationExec = RDDScanExec
  type TimestampAddInterval = TimeAdd
  val TimestampAddInterval: TimeAdd.type = TimeAdd
}
