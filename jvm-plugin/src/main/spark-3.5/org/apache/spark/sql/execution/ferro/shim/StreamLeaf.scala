package org.apache.spark.sql.execution.ferro.shim

/** Spark 3.5 finds the source of a streaming query's leaf by its position. */
trait StreamLeaf
