package io.ferro;

import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * The class that {@code spark.plugins} names. The driver plans, and only executors open a device.
 *
 * <p>It is Java so that it loads under any Scala, and can refuse the wrong one in plain words.
 */
public final class FerroPlugin implements SparkPlugin {
  @Override
  public DriverPlugin driverPlugin() {
    Versions.checkRunning();
    return new FerroDriver();
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    Versions.checkRunning();
    return new FerroExecutor();
  }
}
