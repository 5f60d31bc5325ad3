package io.ferro.files.csv

import java.io.{ByteArrayOutputStream, InputStream}
import java.nio.charset.StandardCharsets.UTF_8

import scala.annotation.tailrec

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.csv.CSVOptions

/**
 * Cuts a `multiLine` file into records, which the device then takes for lines. That is serial by nature.
 *
 * It gives rows as [[io.ferro.files.CompressedText]] takes them. It stops at the first record of which it
 * is not certain that Spark's tokenizer finds the same end.
 */
private final class CsvRecords(in: InputStream, options: CSVOptions) extends Iterator[InternalRow] {
  import CsvRecords._

  private val (separator, quote, escape) = (options.delimiter.head, options.quote, options.escape)
  private var bytes = Array.emptyByteArray

  /** In `bytes`, which begin at `offset` in the file. */
  private var start, at = 0
  private var offset = 0L
  private var isAtEnd, isDone, hasGiven = false

  refill()

  /** Spark takes a file's first line break for the kind of all, if it comes soon enough. */
  private val firstBreak = bytes.indexWhere(byte => byte == '\r' || byte == '\n')
  private val hasReturns = firstBreak >= 0 && bytes(firstBreak) == '\r'
  private val isCertain =
    bytes.length >= LeastBytes && (!hasReturns || (firstBreak < SureBytes && peek(
      firstBreak + 1) == '\n'))

  if (bytes.startsWith(ByteOrderMark)) start = ByteOrderMark.length

  override def hasNext: Boolean = !isDone

  @tailrec override def next(): InternalRow = {
    val text = new ByteArrayOutputStream(bytes.length - start + 2)
    at = start
    while (isCertain && start < bytes.length && takeRecord(text)) start = at
    // What stopped it may only be the end of what has been read.
    val wantsMore = !isAtEnd && at >= bytes.length - 1 && bytes.length - start < MostRecordBytes
    if (text.size > 0) InternalRow(text.toByteArray, null)
    else if (isCertain && wantsMore) {
      refill()
      next()
    } else {
      isDone = true
      if (isCertain && start == bytes.length) InternalRow(Array.emptyByteArray, null)
      else InternalRow(null, if (hasGiven) offset + start else 0L)
    }
  }

  private def refill(): Unit = {
    val wanted = ReadBytes.max(bytes.length - start)
    val more = in.readNBytes(wanted)
    isAtEnd = more.length < wanted
    offset += start
    bytes = bytes.drop(start) ++ more
    start = 0
    at = 0
  }

  private def peek(place: Int): Int = if (place < bytes.length) bytes(place) & 0xff else Beyond

  /** Moves `at` past the record at `start`, and adds that to `text` unless it is empty or a comment. */
  private def takeRecord(text: ByteArrayOutputStream): Boolean = {
    at = start
    val isComment = options.isCommentSet && peek(at) == options.comment
    var isSound = true
    if (isComment) passPlain(until = '\n')
    else {
      isSound = passField()
      while (isSound && peek(at) == separator) {
        at += 1
        isSound = passField()
      }
    }
    val end = at
    val isLast = isAtEnd && at == bytes.length
    if (hasReturns && peek(at) == '\r') at += 1
    isSound &&= isLast || (peek(at) == '\n' && (at > end) == hasReturns)
    // To Spark, blanks are a record. The device would drop them.
    isSound &&= end == start || (start until end).exists(peek(_) > ' ')
    if (isSound && !isLast) at += 1
    if (isSound && end > start && !isComment) add(text, end, isLast)
    isSound
  }

  private def passField(): Boolean =
    if (quote != 0 && peek(at) == quote) passQuoted()
    else {
      passPlain(until = separator)
      true
    }

  private def passPlain(until: Char): Unit = {
    var byte = peek(at)
    while (byte != until && byte != '\r' && byte != '\n' && !isReserved(byte)) {
      at += 1
      byte = peek(at)
    }
  }

  private def passQuoted(): Boolean = {
    at += 1
    var byte = peek(at)
    def protects = byte == escape && (peek(at + 1) == quote || peek(at + 1) == escape)
    while (!isReserved(byte) && (byte != quote || protects)) {
      at += (if (protects) 2 else 1)
      byte = peek(at)
    }
    if (byte == quote) at += 1
    byte == quote
  }

  private def add(text: ByteArrayOutputStream, end: Int, isLast: Boolean): Unit = {
    var place = start
    while (hasReturns && place < end - 1) {
      if (bytes(place) == '\r' && bytes(place + 1) == '\n') bytes(place) = DroppedReturn.toByte
      place += 1
    }
    text.write(bytes, start, end - start)
    if (isLast) text.write(Unended.toInt)
    text.write(End.toInt)
    hasGiven = true
  }
}

private object CsvRecords {

  /** Follows each record. */
  val End = '\u001e'

  /** The CR of a CRLF within quotes, in a file where CRLF ends records. Spark keeps only the LF. */
  private val DroppedReturn = '\u001f'

  /** Follows a last record that has no line break. It makes that odd. */
  private val Unended = '\u0000'

  private val Beyond = -1
  private val ByteOrderMark = "\ufeff".getBytes(UTF_8)
  private val ReadBytes = 1 << 20
  private val MostRecordBytes = 16 << 20

  /** The tokenizer reads less in another way, and always finds a line break within the first so many. */
  val LeastBytes = 16
  private val SureBytes = 4000

  private def isReserved(byte: Int) =
    byte < ' ' && (byte == Beyond || byte == End || byte == DroppedReturn || byte == Unended)

  /** A text in which Spark's tokenizer finds just this record, as it was in its file. */
  def restore(record: String): String = {
    val break = if (record.contains(DroppedReturn)) "\r\n" else "\n"
    val whole = record.replace(DroppedReturn, '\r')
    break * LeastBytes + (if (whole.endsWith(Unended.toString)) whole.init else whole + break)
  }
}
