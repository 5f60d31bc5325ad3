package io.ferro.files

import java.lang.reflect.InvocationTargetException

/** Calls into a table format's library, which may be absent or keep its members to itself. */
object Library {

  /** A Scala object. */
  def module(name: String, loader: ClassLoader): AnyRef =
    Class.forName(name + "$", true, loader).getField("MODULE$").get(null)

  /** Calls the method of that name which takes so many arguments. */
  def call[T](target: AnyRef, name: String, arguments: AnyRef*): T = {
    val owners = Iterator.iterate[Class[_]](target.getClass)(_.getSuperclass).takeWhile(_ != null)
    val method = owners
      .flatMap(_.getDeclaredMethods)
      .find(it => it.getName == name && it.getParameterCount == arguments.length)
      .getOrElse(throw new NoSuchMethodException(s"${target.getClass.getName}.$name"))
    method.setAccessible(true)
    try method.invoke(target, arguments: _*).asInstanceOf[T]
    catch { case thrown: InvocationTargetException => throw thrown.getCause }
  }
}
