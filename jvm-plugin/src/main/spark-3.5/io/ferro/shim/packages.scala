// With these, the shared code uses newer libraries' names with no import.

package io {
  package object ferro extends io.ferro.shim.Scala213
}

package io.ferro {
  package object batch extends shim.Scala213
  package object conf extends shim.Scala213
  package object dryrun extends shim.Scala213
  package object expr extends shim.Scala213 with shim.Spark4Names
  package object files extends shim.Scala213
  package object lower extends shim.Scala213
  package object operators extends shim.Scala213 with shim.Spark4Names
  package object optimizer extends shim.Scala213 with shim.Spark4Names
  package object plan extends shim.Scala213
  package object python extends shim.Scala213
  package object runtime extends shim.Scala213
  package object wire extends shim.Scala213
}

package io.ferro.expr {
  package object regex extends io.ferro.shim.Scala213
}

package io.ferro.files {
  package object csv extends io.ferro.shim.Scala213
  package object parquet extends io.ferro.shim.Scala213
}

package org.apache.spark.sql.execution.ferro {
  package object files extends io.ferro.shim.Scala213
  package object cache extends io.ferro.shim.Scala213
  package object broadcast extends io.ferro.shim.Scala213
  package object shuffle extends io.ferro.shim.Scala213
}
