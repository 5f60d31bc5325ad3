package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Nested.{element, transform}
import io.ferro.expr.Node._
import io.ferro.expr.regex.Regex

object RegexFunctions extends TextFamily("Regular expressions") {
  private val Limits = "The pattern, group and replacement must be constants, in the " +
    "[supported syntax](strings.md)."

  rule[RLike]("rlike, regexp, regexp_like", Limits) { e =>
    search("regex_find", BooleanType, e.left, regex(e.right))()
  }

  // Spark evaluates the group's number, and then ignores it.
  rule[RegExpInStr]("regexp_instr", Limits) { e =>
    groupOf(e)
    search("regex_position", IntegerType, e.subject, regex(e.regexp))()
  }

  rule[RegExpExtract]("regexp_extract, regexp_substr", Limits)(extract("regex_extract"))
  rule[RegExpExtractAll]("regexp_extract_all, regexp_count", Limits)(extract("regex_extract_all"))

  rule[RegExpReplace]("regexp_replace", Limits) { e =>
    val pattern = regex(e.regexp)
    val (saved, replacement) =
      pattern.replacement(known[UTF8String](e.rep, "a replacement").toString)
    val position = int(known[Int](e.pos, "a position"))
    search("regex_replace", e.dataType, e.subject, pattern, saved)(bytes(replacement), position)
  }

  rule[StringSplit]("split", Limits)(e => split(e.str, e.regex, e.limit))

  rule[StringToMap]("str_to_map", Limits) { e =>
    unlessNull(e.text) { whole =>
      val entries = split(whole, e.pairDelim, int(-1))
      let(transform(entries)((entry, _) => split(entry, e.keyValueDelim, int(2)))) { pairs =>
        def column(index: Int) = transform(pairs)((pair, _) => element(pair, int(index)))
        Maps.checked(column(0), column(1))
      }
    }
  }

  /** The group must be one that every match has. */
  private[expr] def groupOrNull(subject: Node, pattern: Regex, group: Int): Node =
    let(subject) { in =>
      val found = search("regex_extract", in.dataType, in, pattern, Seq(group))()
      caseWhen(search("regex_find", BooleanType, in, pattern)() -> found)(nullOf(in.dataType))
    }

  private def split(whole: Node, delimiter: Expression, limit: Node): Node = {
    val list = ArrayType(whole.dataType)
    if (source(delimiter).nonEmpty) search("regex_split", list, whole, regex(delimiter))(limit)
    else {
      Dialect.requireWholeSplits()
      primitive("split_chars", list)(whole, limit)
    }
  }

  private def extract(function: String)(e: RegExpExtractBase): Node = {
    val (pattern, group) = (regex(e.regexp), groupOf(e))
    if (group >= 0 && group <= pattern.groupCount) {
      search(function, e.dataType, e.subject, pattern, Seq(group).filter(_ != 0))()
    } else {
      // Spark notices only once there is a match.
      let(e.subject) { subject =>
        caseWhen(search("regex_find", BooleanType, subject, pattern)() -> raise(e.dataType))(
          search(function, e.dataType, subject, pattern)())
      }
    }
  }

  private def search(function: String, to: DataType, in: Node, regex: Regex, saved: Seq[Int] = Nil)(
      others: Node*): Node =
    primitive(function, to)(Seq(in, bytes(regex.program(saved)), int(saved.size)) ++ others: _*)

  private def regex(pattern: Expression) = new Regex(source(pattern))
  private def groupOf(e: RegExpExtractBase) = known[Int](e.idx, "a group's number")

  private def source(pattern: Expression) =
    known[UTF8String](pattern, "a regular expression").toString
}
