package org.apache.spark.sql.execution.python

/** Spark's runners, with no session for logs. */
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
      None)
      with ColumnInput
  }
}
