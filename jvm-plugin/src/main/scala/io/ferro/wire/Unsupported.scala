package io.ferro.wire

import scala.util.control.NoStackTrace

/** Ends a translation. The planner catches it, and leaves the operator to Spark with this reason. */
final case class Unsupported(reason: String) extends Exception(reason) with NoStackTrace
