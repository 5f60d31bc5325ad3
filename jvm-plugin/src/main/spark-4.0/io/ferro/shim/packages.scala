package io.ferro

import org.apache.spark.sql.catalyst.expressions.TimeAdd
import org.apache.spark.sql.execution.RDDScanExec

package shim {

  /** Spark 4.1's names for classes of Spark 4.0. */
  trait Spark41Names {
    type OneRowRelationExec = RDDScanExec
    type TimestampAddInterval = TimeAdd
    val TimestampAddInterval: TimeAdd.type = TimeAdd
  }
}

package object expr extends shim.Spark41Names
package object operators extends shim.Spark41Names
