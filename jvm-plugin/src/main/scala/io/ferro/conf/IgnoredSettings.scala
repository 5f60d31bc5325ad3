package io.ferro.conf

import java.util.Locale

import scala.collection.mutable

import org.apache.spark.SparkConf
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.unsafe.types.UTF8String
import org.slf4j.LoggerFactory

/** Warns, once in an application for each key, of a `spark.ferro.` setting that has no effect. */
object IgnoredSettings {
  private val byKey = Settings.all.map(setting => setting.key -> setting).toMap[String, Setting[_]]
  private val warned = mutable.Set.empty[String]
  private var atStart = Set.empty[(String, String)]

  /** A session holds values both as the user gave them and as the driver then `changed` them. */
  def start(original: SparkConf, changed: SparkConf): Unit = synchronized {
    val defaults = Settings.all.map(s => s.key -> original.get(s.key, s.default))
    atStart = ours(original.getAll ++ changed.getAll ++ defaults).toSet
    warned.clear()
    check(atStart)
  }

  /** Spark tells nobody when a session sets a key, so each query looks. */
  def check(conf: SQLConf): Unit = check(ours(conf.getAllConfs))

  private def check(settings: Iterable[(String, String)]): Unit = synchronized {
    for ((key, value) <- settings if !warned(key); reason <- whyIgnored(key, value)) {
      warned += key
      LoggerFactory.getLogger("io.ferro").warn(s"$key is ignored: $reason")
    }
  }

  private def whyIgnored(key: String, value: String) = byKey.get(key) match {
    case None => Some(s"Ferro has no such setting. The nearest is ${nearest(key)}")
    case Some(setting) =>
      Option.when(!setting.perQuery && !atStart(key -> value))(
        "it is read only when Spark starts, so set it on the builder or on spark-submit")
  }

  /** The key with the most words in common, in any order, and then with the fewest edits. */
  private def nearest(key: String) = Settings.all.map(_.key).minBy { known =>
    (-(words(key) & words(known)).size, lower(key).levenshteinDistance(lower(known)))
  }

  private def words(key: String) =
    key.drop(Settings.Prefix.length).split("[._-]|(?<=[a-z])(?=[A-Z])").map(lower).toSet

  private def lower(text: String) = UTF8String.fromString(text.toLowerCase(Locale.ROOT))

  private def ours(settings: Iterable[(String, String)]) = settings.filter { case (key, _) =>
    key.regionMatches(true, 0, Settings.Prefix, 0, Settings.Prefix.length)
  }
}
