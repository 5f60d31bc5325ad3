package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{ExpandExec, FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.ferro.shim.Shim

import io.ferro.expr.{CommonSubexpressions, Failures}
import io.ferro.lower.{Fusion, Operator, Postponed, Table}

/** Operators that look at one row at a time. */
private object Projections {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Project, Filter, Expand)

  private object Project extends Operator[ProjectExec] {
    override def lower(node: ProjectExec, fusion: Fusion): Table = {
      val check = CommonSubexpressions.check(node.projectList, node.conf)
      check.foldLeft(fusion.input(node.child))(_.filter(_)).project(node.projectList)
    }

    override def lowerPostponing(node: ProjectExec, fusion: Fusion): Postponed = {
      val check = CommonSubexpressions.check(node.projectList, node.conf)
      val input = fusion.postponedInput(node.child).computeFor(check.toSeq)
      check.fold(input)(condition => input.map(_.filter(condition))).project(node.projectList)
    }
  }

  private object Filter extends Operator[FilterExec] with PredicateHelper {
    override def height: Int = 4

    override def lower(node: FilterExec, fusion: Fusion): Table =
      lowerPostponing(node, fusion).finish(node.output)

    override def lowerPostponing(node: FilterExec, fusion: Fusion): Postponed = {
      val input = fusion.lazyInput(node, node.child)
      val steps = if (node.conf.wholeStageEnabled) asGenerated(node) else Seq(node.condition)
      // A step that reads a column that may fail sees only the rows that passed the steps before it.
      val failing = AttributeSet(input.pending.filter(Failures.mayFail).map(_.toAttribute))
      val firsts = failing.toSeq.map(column => steps.indexWhere(_.references.contains(column)))
      val edges = (0 +: firsts.filter(_ > 0) :+ steps.length).distinct.sorted
      edges.zip(edges.tail).foldLeft(input) { case (rows, (start, end)) =>
        val run = steps.slice(start, end)
        rows.computeFor(run).map(_.filter(inTurn(run, node)))
      }
    }

    /**
     * The conjuncts as Spark's generated code evaluates them, which decides what rows can raise. That
     * code tests a column for null just before its first use, leaves the other null tests to the
     * end, and drops a row at the first conjunct that is false or null.
     */
    private def asGenerated(node: FilterExec): Seq[Expression] = {
      val (nullTests, others) = splitConjunctivePredicates(node.condition).partition {
        case IsNotNull(child) => isNullIntolerant(child)
        case _ => false
      }
      val neverNull = AttributeSet(nullTests.flatMap(_.references))
      var tested = AttributeSet.empty
      val checks =
        if (!Shim.filtersShareSubexpressions(node.conf)) others.map(_ => None)
        else CommonSubexpressions.checkEach(others, node.conf)
      val first = others.zip(checks).flatMap { case (conjunct, check) =>
        val untested = conjunct.references.intersect(neverNull) -- tested
        tested ++= untested
        (untested.toSeq.map(IsNotNull) ++ check) :+ conjunct
      }
      val last = nullTests.filter {
        case IsNotNull(column: Attribute) => !tested.contains(column)
        case _ => true
      }
      first ++ last
    }

    private def inTurn(steps: Seq[Expression], node: FilterExec): Expression = {
      val output = AttributeSeq(node.output)
      val stoppingAtNull = steps.init.map { step =>
        val mayBeNull = BindReferences.bindReference(step, output).nullable
        if (mayBeNull) Coalesce(Seq(step, Literal.FalseLiteral)) else step
      }
      buildBalancedPredicate(stoppingAtNull :+ steps.last, And)
    }
  }

  private object Expand extends Operator[ExpandExec]("Rollup, cube and grouping sets.") {
    override def keepsPositions(node: ExpandExec): Boolean = false

    override def lower(node: ExpandExec, fusion: Fusion): Table = {
      val input = fusion.input(node.child)
      input.followedBy("expand", "projections" -> node.projections.map(input.expressions))
    }
  }
}
