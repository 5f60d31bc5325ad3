package io.ferro.shim

import scala.collection.mutable
import scala.util.Try

/** The methods of Scala 2.13's library that Ferro uses and 2.12 lacks. */
trait Scala213 {
  implicit final class OptionFactories(companion: Option.type) {
    def when[T](condition: Boolean)(value: => T): Option[T] = if (condition) Some(value) else None
    def unless[T](condition: Boolean)(value: => T): Option[T] = when(!condition)(value)
  }

  implicit final class IteratorFactories(companion: Iterator.type) {
    def unfold[T, S](first: S)(step: S => Option[(T, S)]): Iterator[T] =
      Iterator.single(first).flatMap { start =>
        Iterator.iterate(step(start))(last => step(last.get._2)).takeWhile(_.isDefined).map(
          _.get._1)
      }
  }

  implicit final class StringParsers(text: String) {
    def toBooleanOption: Option[Boolean] = Try(text.toBoolean).toOption
    def toIntOption: Option[Int] = Try(text.toInt).toOption
    def toLongOption: Option[Long] = Try(text.toLong).toOption
  }

  implicit final class SeqMethods[T](items: Seq[T]) {
    def minOption(implicit order: Ordering[T]): Option[T] = items.reduceOption(order.min)
    def maxOption(implicit order: Ordering[T]): Option[T] = items.reduceOption(order.max)
    def distinctBy[K](key: T => K): Seq[T] = items.iterator.distinctBy(key).toVector
    def lazyZip[U](others: Seq[U]): Pairs[T, U] = new Pairs(items, others)

    def partitionMap[L, R](choose: T => Either[L, R]): (Seq[L], Seq[R]) = {
      val chosen = items.map(choose)
      (chosen.flatMap(_.left.toOption), chosen.flatMap(_.toOption))
    }

    def groupMap[K, V](key: T => K)(value: T => V): Map[K, Seq[V]] =
      items.groupBy(key).map { case (k, group) => k -> group.map(value) }
  }

  implicit final class ArrayMethods[T](items: Array[T]) {
    def lazyZip[U](others: Seq[U]): Pairs[T, U] = new Pairs(items, others)
  }

  implicit final class BufferMethods[T](items: mutable.Buffer[T]) {
    def dropRightInPlace(count: Int): Unit = items.trimEnd(count)
  }

  implicit final class IteratorMethods[T](items: Iterator[T]) {
    def nextOption(): Option[T] = Option.when(items.hasNext)(items.next())
    def distinct: Iterator[T] = distinctBy(identity)

    def distinctBy[K](key: T => K): Iterator[T] = {
      val seen = mutable.Set.empty[K]
      items.filter(item => seen.add(key(item)))
    }
  }
}

final class Pairs[A, B](left: Seq[A], right: Seq[B]) {
  def foreach[U](use: (A, B) => U): Unit = left.zip(right).foreach(use.tupled)
  def map[C](combine: (A, B) => C): Seq[C] = left.zip(right).map(combine.tupled)
  def flatMap[C](combine: (A, B) => Seq[C]): Seq[C] = map(combine).flatten
}
