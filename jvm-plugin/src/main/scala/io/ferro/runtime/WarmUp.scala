package io.ferro.runtime

import java.io.File
import java.util.zip.ZipFile

import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.parquet.format.FileMetaData
import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.schema.MessageType

/**
 * Loads and verifies classes in the background, which a GPU leaves cores for. Else all the first tasks that
 * need one wait for it together. None is initialized, so none of their code runs.
 */
object WarmUp {
  private val Packages = Seq(
    "io/ferro/",
    "org/apache/spark/sql/execution/ferro/",
    "org/apache/parquet/",
    "shaded/parquet/")

  def start(): Thread = {
    val jars = Seq[Class[_]](
      getClass,
      classOf[ParquetFileReader],
      classOf[FileMetaData],
      classOf[MessageType])
    val thread = new Thread(() => jars.foreach(member => Try(loadJarOf(member))), "ferro-warm-up")
    thread.setDaemon(true)
    thread.start()
    thread
  }

  private def loadJarOf(member: Class[_]): Unit = {
    val jar = new File(member.getProtectionDomain.getCodeSource.getLocation.toURI)
    val entries = Using.resource(new ZipFile(jar))(_.entries.asScala.map(_.getName).toVector)
    for (entry <- entries if entry.endsWith(".class") && Packages.exists(entry.startsWith)) {
      val name = entry.stripSuffix(".class").replace('/', '.')
      // Asking for the constructors links a class. One of a table format that is absent does not link.
      try Class.forName(name, false, member.getClassLoader).getDeclaredConstructors
      catch { case _: LinkageError => }
    }
  }
}
