package io.ferro.files

import java.lang.reflect.{AccessibleObject, InvocationTargetException, Member}

/** Calls into a table format's library, which may be absent or keep its members to itself. */
object Library {

  /** A Scala object. */
  def module(name: String, loader: ClassLoader): AnyRef =
    Class.forName(name + "$", true, loader).getField("MODULE$").get(null)

  /** Calls the method of that name which takes so many arguments. */
  def call[T](target: AnyRef, name: String, arguments: AnyRef*): T = {
    val method =
      member(target, name)(_.getDeclaredMethods.filter(_.getParameterCount == arguments.length))
    unwrapped(method.invoke(target, arguments: _*))
  }

  def field[T](target: AnyRef, name: String): T =
    member(target, name)(_.getDeclaredFields).get(target).asInstanceOf[T]

  /** Calls the constructor which takes these arguments. */
  def create[T](className: String, arguments: AnyRef*): T = {
    val constructor = Class.forName(className).getDeclaredConstructors.find {
      _.getParameterTypes.corresponds(arguments)((of, it) => of.isPrimitive || of.isInstance(it))
    }.get
    constructor.setAccessible(true)
    unwrapped(constructor.newInstance(arguments: _*))
  }

  private def member[M <: AccessibleObject with Member](target: AnyRef, name: String)(
      declared: Class[_] => Array[M]): M = {
    val found = Iterator
      .iterate[Class[_]](target.getClass)(_.getSuperclass)
      .takeWhile(_ != null)
      .flatMap(declared(_).iterator)
      .find(_.getName == name)
      .getOrElse(throw new NoSuchElementException(s"${target.getClass.getName}.$name"))
    found.setAccessible(true)
    found
  }

  private def unwrapped[T](invoke: => Any): T =
    try invoke.asInstanceOf[T]
    catch { case thrown: InvocationTargetException => throw thrown.getCause }
}
