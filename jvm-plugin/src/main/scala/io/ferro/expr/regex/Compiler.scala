package io.ferro.expr.regex

import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.mutable
import scala.collection.immutable.BitSet

import io.ferro.expr.regex.Parser.refuse
import io.ferro.expr.regex.Part._
import io.ferro.wire.CodePointTables

/**
 * Turns a parsed pattern into the steps of `kernels/expr/regex/pattern.cuh`.
 *
 * @param saved
 *   the groups whose text is wanted
 */
private[regex] final class Compiler(root: Part, saved: Seq[Int], startsInPairs: Boolean) {
  import Compiler._

  private val steps = mutable.ArrayBuffer.empty[Step]

  def compile(): Array[Byte] = {
    val head = add(Step(Action.Start, flag = startsInPairs))
    emit(root, inLoop = false)
    add(Step(Action.Accept))
    head.a = steps.count(_.isChoice)
    val first = steps.tail.find(_.action != Action.Save).get
    if (first.action == Action.Assert && first.a == Anchor.TextStart.id && !first.flag) head.b = 1
    encode(firstChars())
  }

  private def add(step: Step): Step = {
    if (steps.size == MaxSteps) refuse(s"more than $MaxSteps steps")
    steps += step
    step
  }

  private def emit(part: Part, inLoop: Boolean): Unit = part match {
    case Chars(set) => add(Step(Action.Char, set))
    case Sequence(parts) => parts.foreach(emit(_, inLoop))
    case Choice(options) => emitChoice(options.map(option => () => emit(option, inLoop)))
    case Group(Some(number), body) if saved.contains(number) =>
      add(Step(Action.Save, a = 2 * saved.indexOf(number)))
      emit(body, inLoop)
      add(Step(Action.Save, a = 2 * saved.indexOf(number) + 1))
    case Group(_, body) => emit(body, inLoop)
    case Repeat(Chars(set), least, most, mode) if mode != Mode.Lazy =>
      add(Step(Action.Repeat, set, flag = mode == Mode.Greedy, a = least, b = most))
    case repeat: Repeat => emitRepeat(repeat, inLoop)
    case Assert(Anchor.Boundary, negated) =>
      add(Step(Action.Assert, CharSet.words, negated, a = Anchor.Boundary.id))
    case Assert(anchor, negated) => add(Step(Action.Assert, flag = negated, a = anchor.id))
    case look: Look => emitLook(look)
  }

  private def emitChoice(options: Seq[() => Unit]): Unit = {
    val exits = options.init.map { option =>
      val fork = add(Step(Action.Fork, a = steps.size + 1))
      option()
      val exit = add(Step(Action.Jump))
      fork.b = steps.size
      exit
    }
    options.last()
    exits.foreach(_.a = steps.size)
  }

  /** Writes the body once for each counted round. If there is no bound, the last is a loop. */
  private def emitRepeat(repeat: Repeat, inLoop: Boolean): Unit = {
    val Repeat(body, least, most, mode) = repeat
    val isLoop = (least, most) != ((0, 1))
    if (mode == Mode.Possessive) refuse("a possessive group")
    if (isLoop && body.canBeEmpty) refuse("a repeated group that can be empty")
    if (isLoop && body.isRigid) checkRigidLoop(body, inLoop)
    def round(): Unit = emit(body, inLoop || isLoop)
    def aim(fork: Step, more: Int): Unit =
      if (mode == Mode.Greedy) fork.aim(more, steps.size) else fork.aim(steps.size, more)

    if (most == Unbounded) {
      (1 until least).foreach(_ => round())
      val skip = Option.when(least == 0)(add(Step(Action.Jump)))
      val start = steps.size
      round()
      skip.foreach(_.a = steps.size)
      aim(add(Step(Action.Fork)), start)
    } else {
      (0 until least).foreach(_ => round())
      val rounds = (least until most).map { _ =>
        val forkAndStart = (add(Step(Action.Fork)), steps.size)
        round()
        forkAndStart
      }
      rounds.foreach { case (fork, start) => aim(fork, start) }
    }
  }

  /**
   * When Java backs out of a round of such a loop, the groups inside it keep their text. And the
   * loop's own group is set last, over what later rounds of an outer loop have set.
   */
  private def checkRigidLoop(body: Part, inLoop: Boolean): Unit = body match {
    case Group(_, inside) if savesAny(if (inLoop) body else inside) =>
      refuse("a captured group inside a repeated group of fixed length")
    case _ =>
  }

  private def savesAny(part: Part): Boolean = part match {
    case Group(number, body) => number.exists(saved.contains) || savesAny(body)
    case Sequence(parts) => parts.exists(savesAny)
    case Choice(options) => options.exists(savesAny)
    case Repeat(body, _, _, _) => savesAny(body)
    case Look(_, _, body) => savesAny(body)
    case _: Chars | _: Assert => false
  }

  /** Each option is tested by one step, which never backtracks. */
  private def emitLook(look: Look): Unit = {
    if (savesAny(look)) refuse("a captured group inside a lookaround")
    val options = optionsOf(look.body).map {
      case anchor: Assert => Left(anchor)
      case option => Right(fixedChars(option))
    }
    if (look.behind) checkLookbehind(options.flatMap(_.toOption))
    val tests = options.map { option => () =>
      option match {
        case Left(Assert(anchor, negated)) =>
          emit(Assert(anchor, negated != look.negated), inLoop = false)
        case Right(sets) =>
          val action = if (look.behind) Action.Behind else Action.Ahead
          add(Step(action, flag = look.negated, a = sets.size))
          (if (look.behind) sets.reverse else sets).foreach(set => add(Step(Action.Char, set)))
      }
    }
    if (look.negated) tests.foreach(_()) else emitChoice(tests)
  }

  private def optionsOf(part: Part): Seq[Part] = part match {
    case Choice(options) => options.flatMap(optionsOf)
    case Group(_, body) => optionsOf(body)
    case _ => Seq(part)
  }

  private def fixedChars(part: Part): Seq[CharSet] = part match {
    case Chars(set) => Seq(set)
    case Sequence(parts) => parts.flatMap(fixedChars)
    case Group(_, body) => fixedChars(body)
    case Repeat(Chars(set), least, most, _) if least == most => Seq.fill(least)(set)
    case _ => refuse("a lookaround other than a choice of anchors and fixed-length texts")
  }

  /** Java may step back by UTF-16 units, and so see half of a supplementary character. */
  private def checkLookbehind(options: Seq[Seq[CharSet]]): Unit = {
    val isOneChar = options.forall(_.size <= 1)
    val agree = options.flatten.forall { set =>
      PairRanges.forall { case (from, until) => !set.hasAny(from, until) } ||
      isOneChar && PairRanges.forall { case (from, until) => set.hasAll(from, until) }
    }
    if (!agree) refuse("a lookbehind that can meet supplementary characters")
  }

  /** For each step, the outline of the characters that it may find ahead and still succeed. */
  private def firstChars(): Array[BitSet] = {
    val first = Array.fill(steps.size)(BitSet.empty)
    def from(index: Int, step: Step) = step.action match {
      case Action.Accept => CharSet.All.outline
      case Action.Char => step.set.outline
      case Action.Repeat => step.set.outline | (if (step.a == 0) first(index + 1) else BitSet.empty)
      case Action.Fork => first(step.a) | first(step.b)
      case Action.Jump => first(step.a)
      case Action.Ahead | Action.Behind => first(index + 1 + step.a)
      case _ => first(index + 1)
    }
    var before = Seq.empty[BitSet]
    while (!first.sameElements(before)) {
      before = first.toList
      steps.indices.reverse.foreach(index => first(index) = from(index, steps(index)))
    }
    first
  }

  private def encode(first: Array[BitSet]): Array[Byte] = {
    def isBoundary(step: Step) = step.action == Action.Assert && step.a == Anchor.Boundary.id
    val sets = (steps.map(_.set) ++ Option.when(steps.exists(isBoundary))(CharSet.marks)).distinct
    val tables = sets.map(set => CodePointTables.pack(set.boundaries.toArray))
    val offsets = tables.scanLeft(steps.size * StepBytes)(_ + _.length)
    val offsetOf = sets.zip(offsets).toMap
    val choices = Iterator.from(0)
    val out = ByteBuffer.allocate(offsets.last).order(ByteOrder.LITTLE_ENDIAN)
    for ((step, index) <- steps.zipWithIndex) {
      val ascii = step.action match {
        case Action.Start => first(index)
        case Action.Fork => first(step.a)
        case _ => step.set.outline
      }
      // Giving a character back is in vain if the next steps cannot take it, as in `\d+:`.
      val flag = step.flag && (step.action != Action.Repeat || (ascii & first(index + 1)).nonEmpty)
      ascii.toBitMask.padTo(2, 0L).take(2).foreach(out.putLong)
      out.put(step.action.id.toByte).put((if (flag) 1 else 0).toByte)
      out.putShort((if (step.isChoice) choices.next() else 0).toShort)
      out.putInt(step.a).putInt(if (isBoundary(step)) offsetOf(CharSet.marks) else step.b)
      out.putInt(offsetOf(step.set))
    }
    tables.foreach(out.put)
    out.array
  }
}

private[regex] object Compiler {
  val MaxSteps = 4000
  private val StepBytes = 32

  /** The surrogates, and the characters that take two. */
  private val PairRanges = Seq(0xd800 -> 0xe000, 0x10000 -> CharSet.End)

  private object Action extends Enumeration {
    val Start, Char, Repeat, Fork, Jump, Save, Assert, Ahead, Behind, Accept = Value
  }

  private final case class Step(
      action: Action.Value,
      set: CharSet = CharSet.Empty,
      flag: Boolean = false,
      var a: Int = 0,
      var b: Int = 0) {
    def isChoice: Boolean = action == Action.Repeat || action == Action.Fork

    def aim(first: Int, second: Int): Unit = {
      a = first
      b = second
    }
  }
}
