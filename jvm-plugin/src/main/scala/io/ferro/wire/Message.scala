package io.ferro.wire

import java.io.{ByteArrayOutputStream, DataOutputStream}
import java.nio.charset.StandardCharsets.UTF_8

import scala.language.implicitConversions

/** A value for the native library, in the shape that `native/plan` describes. */
sealed trait Message extends Serializable {

  /** This value as CBOR (RFC 8949). */
  final def encode: Array[Byte] = {
    val bytes = new ByteArrayOutputStream
    Message.write(this, new DataOutputStream(bytes))
    bytes.toByteArray
  }
}

object Message {
  case object Null extends Message
  final case class Bool(value: Boolean) extends Message
  final case class Integer(value: BigInt) extends Message
  final case class Real(value: Double) extends Message
  final case class Text(value: String) extends Message
  final case class Bytes(value: Array[Byte]) extends Message
  final case class Items(values: Seq[Message]) extends Message
  final case class Fields(values: Seq[(String, Message)]) extends Message

  def struct(fields: (String, Message)*): Message = Fields(fields)

  /** An enum variant that holds one value. A variant that holds none is just its name. */
  def variant(name: String, value: Message): Message = struct(name -> value)

  /** An enum variant with named fields. */
  def record(name: String, fields: (String, Message)*): Message = variant(name, Fields(fields))

  implicit def fromBoolean(value: Boolean): Message = Bool(value)
  implicit def fromInt(value: Int): Message = Integer(value)
  implicit def fromLong(value: Long): Message = Integer(value)
  implicit def fromString(value: String): Message = Text(value)
  implicit def fromSeq(values: Seq[Message]): Message = Items(values.toVector)
  implicit def fromOption(value: Option[Message]): Message = value.getOrElse(Null)

  private def write(message: Message, out: DataOutputStream): Unit = {
    def head(major: Int, argument: Long): Unit =
      if (argument < 24) out.write(major << 5 | argument.toInt)
      else if (argument < 256) { out.write(major << 5 | 24); out.write(argument.toInt) }
      else { out.write(major << 5 | 27); out.writeLong(argument) }
    def string(major: Int, bytes: Array[Byte]): Unit = {
      head(major, bytes.length.toLong)
      out.write(bytes)
    }
    message match {
      case Null => out.write(0xf6)
      case Bool(value) => out.write(if (value) 0xf5 else 0xf4)
      case Integer(value) =>
        val (sign, magnitude) = if (value < 0) (1, ~value) else (0, value)
        if (magnitude.isValidLong) head(sign, magnitude.toLong)
        else { head(6, 2L + sign); string(2, magnitude.toByteArray.dropWhile(_ == 0)) }
      case Real(value) => out.write(0xfb); out.writeDouble(value)
      case Bytes(value) => string(2, value)
      case Text(value) => string(3, value.getBytes(UTF_8))
      case Items(values) => head(4, values.size.toLong); values.foreach(write(_, out))
      case Fields(values) =>
        head(5, values.size.toLong)
        values.foreach { case (name, value) => write(Text(name), out); write(value, out) }
    }
  }
}
