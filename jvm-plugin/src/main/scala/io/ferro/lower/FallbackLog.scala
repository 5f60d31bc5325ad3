package io.ferro.lower

import scala.collection.mutable

import org.apache.spark.SparkException
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.SQLExecution
import org.slf4j.LoggerFactory

import io.ferro.conf.Settings

/** Says what Ferro does not run, in the log or, under `strict`, as an error. */
object FallbackLog {
  private val RememberedLines = 1024
  private val logged = mutable.LinkedHashSet.empty[String]

  def say(session: SparkSession, text: String): Unit = {
    if (Settings.Strict(session.sessionState.conf))
      throw new SparkException(s"$text (an error because ${Settings.Strict.key} is on)")
    val execution = Option(session.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY))
    val line = execution.fold(text)(id => s"$text (execution $id)")
    if (execution.isEmpty || isNew(s"${session.sparkContext.applicationId} $line"))
      LoggerFactory.getLogger("io.ferro").warn(line)
  }

  /** A query may meet one reason in many nodes, and again in each of AQE's stages. */
  private def isNew(line: String): Boolean = logged.synchronized {
    if (logged.size > RememberedLines) logged -= logged.head
    logged.add(line)
  }
}
