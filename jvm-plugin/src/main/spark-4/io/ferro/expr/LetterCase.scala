package io.ferro.expr

import java.util.Locale

import com.ibm.icu.lang.{CharacterProperties, UCharacter, UProperty}
import org.apache.spark.sql.catalyst.expressions.{InitCap, Lower, UnaryExpression, Upper}
import org.apache.spark.sql.catalyst.util.CollationSupport
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Node._
import io.ferro.wire.{CodePointTables, Unsupported}
import io.ferro.wire.CodePointTables.pack

/** Spark 4 maps case with ICU. Each table is built on first use. */
private object LetterCase extends Family("Strings") {
  private val IcuOnly = "Only with `spark.sql.icu.caseMappings.enabled`, and not if the JVM's " +
    "language is Armenian, Azerbaijani, Greek, Lithuanian or Turkish."

  rule[Upper]("upper, ucase", IcuOnly)(changeCase("upper", upper))
  rule[Lower]("lower, lcase, ILIKE", IcuOnly)(changeCase("lower", lower))
  rule[InitCap]("initcap", IcuOnly)(changeCase("init_cap", initcap))

  private lazy val upper: Array[Byte] = pack(caseMap(UCharacter.toUpperCase(Locale.ROOT, _)))

  private lazy val lower: Array[Byte] = pack(
    caseMap(UCharacter.toLowerCase(Locale.ROOT, _)),
    boundaries(UProperty.CASED),
    boundaries(UProperty.CASE_IGNORABLE))

  private lazy val initcap: Array[Byte] = lower ++ pack(caseMap { letter =>
    CollationSupport.InitCap.execBinaryICU(UTF8String.fromString(letter)).toString
  })

  private def changeCase(function: String, tables: => Array[Byte])(e: UnaryExpression): Node = {
    val setting = SQLConf.ICU_CASE_MAPPINGS_ENABLED
    if (!SQLConf.get.getConf(setting)) throw Unsupported(s"${e.prettyName} needs ${setting.key}")
    // Spark leaves the locale to ICU, which has rules of context for these languages.
    val language = Locale.getDefault.getLanguage
    if (Seq("az", "el", "hy", "lt", "tr").contains(language)) {
      throw Unsupported(s"${e.prettyName} is not supported where the JVM's language is $language")
    }
    primitive(function, e.dataType)(e.child, bytes(tables))
  }

  /** Only cased characters have mappings, which spares asking about a million others. */
  private def caseMap(convert: String => String): Array[Int] = {
    val cased = boundaries(UProperty.CASED).grouped(2).flatMap(range => range(0) until range(1))
    CodePointTables.caseMap(cased)(convert)
  }

  /** The code points at which a binary property changes. */
  private def boundaries(property: Int): Array[Int] = {
    val set = CharacterProperties.getBinaryPropertySet(property)
    Array.tabulate(2 * set.getRangeCount) { i =>
      if (i % 2 == 0) set.getRangeStart(i / 2) else set.getRangeEnd(i / 2) + 1
    }
  }
}
