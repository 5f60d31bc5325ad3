package io.ferro.cache

import org.apache.spark.SparkConf
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.ferro.cache.CacheSerializer

import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

final class CacheModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(CachedScan)
  override def install(conf: SparkConf): Unit = CacheSerializer.install(conf)
  override def inject(extensions: SparkSessionExtensions): Unit =
    extensions.injectColumnar(new CacheRules(_))
}
