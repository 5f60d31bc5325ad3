package org.apache.spark.sql.execution.python

/** Spark's runners, with no session for logs, and no profiler. */
private object ArrowRunners {
  def forScalars(it: ArrowFunction): RowInputArrowPythonRunner with ColumnInput = {
    import it._
    new ArrowPythonWithNamedArgumentRunner(
      functions,
      evalType,
      places,
      schema,
      zone,
      hasLargeTypes,
      settings,
      metrics,
      artifacts,
      None,
      None)
      with ColumnInput
  }

  def forTables(it: ArrowFunction): RowInputArrowPythonRunner with ColumnInput = {
    import it._
    val offsets = places.map(_.map(_.offset))
    new ArrowPythonRunner(
      functions,
      evalType,
      offsets,
      schema,
      zone,
      hasLargeTypes,
      settings,
      metrics,
      artifacts,
      None,
      None)
      with ColumnInput
  }
}
