package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._

import io.ferro.expr.Node._

object Conditionals extends Family("Conditionals") {
  rule[If]("if, nullif, nvl2") { e =>
    caseWhen((e.predicate, e.trueValue))(e.falseValue)
  }

  rule[CaseWhen]("CASE") { e =>
    val branches = e.branches.map { case (when, value) => translated(when) -> translated(value) }
    caseWhen(branches: _*)(e.elseValue.fold(nullOf(e.dataType))(translated))
  }

  rule[Coalesce]("coalesce, nvl, ifnull")(e => coalesce(children(e): _*))
  rule[Greatest]("greatest")(extreme("greatest"))
  rule[Least]("least")(extreme("least"))

  rule[NaNvl]("nanvl") { e =>
    let(e.left)(x => caseWhen((equal(x, literal(Double.NaN, x.dataType)), e.right))(x))
  }

  rule[TryEval]()(e => Node("try", e.dataType, e.child))

  // The JVM evaluates the arguments, when it repeats the failing row.
  rule[RaiseError]("raise_error, assert_true")(e => raise(e.dataType))
  rule[Raises]()(e => raise(e.dataType))
  rule[RejectedFrequency]()(e => raise(e.dataType))

  private def extreme(function: String)(e: Expression): Node = {
    val args = children(e)
    fold(function, commonType(args), args)
  }
}
