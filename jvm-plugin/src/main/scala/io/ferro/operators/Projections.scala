package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{ExpandExec, FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.ferro.shim.Shim

import io.ferro.expr.{CommonSubexpressions, Failures}
import io.ferro.lower.{Fusion, LazyColumns, Operator, Postponed, Table}

/** Operators that look at one row at a time. */
private object Projections {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Project, Filter, Expand)

  /** Whether a row that one of the filter's deterministic conjuncts drops may have drawn a value first. */
  def drawsFirst(node: FilterExec): Boolean = !node.condition.deterministic && {
    val later = Filter.stepsOf(node).dropWhile(_.deterministic)
    later.exists(_.deterministic) || later.exists(_.isInstanceOf[And])
  }

  private object Project extends Operator[ProjectExec] {
    override def height(node: ProjectExec): Int = 2 + Draws.height(node)

    override def lower(node: ProjectExec, fusion: Fusion): Table = {
      val (input, list) = prepare(node, Postponed(fusion.input(node.child)))
      input.table.project(list)
    }

    override def lowerPostponing(node: ProjectExec, fusion: Fusion): Postponed = {
      val (input, list) = prepare(node, fusion.postponedInput(node.child))
      // Spark does not put off a column that is not deterministic.
      input.project(list).computeFor(node.projectList.filterNot(_.deterministic).map(_.toAttribute))
    }

    /** Does what Spark does before it computes any column, and gives the columns that are left. */
    private def prepare(node: ProjectExec, input: Postponed): (Postponed, Seq[NamedExpression]) = {
      val check = CommonSubexpressions.check(node.projectList, node.conf)
      Draws.check(node)
      val draws = new Draws(check.fold(input)(it => input.computeFor(Seq(it)).map(_.filter(it))))
      val list = node.projectList.toVector.map(draws.lift(_).asInstanceOf[NamedExpression])
      (draws.finished, list)
    }
  }

  private object Filter extends Operator[FilterExec] with PredicateHelper {
    override def height(node: FilterExec): Int = 4 + Draws.height(node)

    override def lower(node: FilterExec, fusion: Fusion): Table =
      lowerPostponing(node, fusion).finish(node.output)

    override def lowerPostponing(node: FilterExec, fusion: Fusion): Postponed = {
      val input = fusion.lazyInput(node, node.child)
      val steps = stepsOf(node)
      Draws.check(node)
      // A step that reads a column that may fail sees only the rows that passed the steps before it.
      val failing = AttributeSet(input.pending.filter(Failures.mayFail).map(_.toAttribute))
      val firsts = failing.toSeq.map(column => steps.indexWhere(_.references.contains(column)))
      // So does one that draws values.
      val drawing = steps.indices.filterNot(steps(_).deterministic)
      val edges = (0 +: (firsts ++ drawing).filter(_ > 0) :+ steps.length).distinct.sorted
      edges.zip(edges.tail).foldLeft(input) { case (rows, (start, end)) =>
        val draws = new Draws(rows)
        val condition = draws.lift(inTurn(steps.slice(start, end), node))
        draws.finished.computeFor(Seq(condition)).map(_.filter(condition))
      }
    }

    def stepsOf(node: FilterExec): Seq[Expression] = {
      val isGenerated = if (node.condition.deterministic) node.conf.wholeStageEnabled
      else LazyColumns.isInStage(node)
      if (isGenerated) asGenerated(node) else Seq(node.condition)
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
