package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.{SparkPlan, StreamSourceAwareSparkPlan}

/** Lets a streaming query's progress count this node's rows for the source that `original` reads. */
trait StreamLeaf extends StreamSourceAwareSparkPlan {
  def original: SparkPlan

  override def getStream: Option[SparkDataStream] = original match {
    case scan: StreamSourceAwareSparkPlan => scan.getStream
    case _ => None
  }
}
