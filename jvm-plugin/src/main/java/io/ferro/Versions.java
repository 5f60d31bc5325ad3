package io.ferro;

import java.util.Arrays;
import java.util.List;

/** Ferro uses Spark's internals, which change with each minor version. So each has its own jar. */
public final class Versions {
  private static final Target OWN = new Target(Build.SPARK, Build.SCALA);

  /** All that Ferro has a jar for. */
  private static final List<Target> ALL =
      List.of(
          new Target("3.5", "2.12"),
          new Target("4.0", "2.13"),
          new Target("4.1", "2.13"),
          new Target("4.2", "2.13"),
          new Target("4.3", "2.13"));

  private Versions() {}

  static void checkRunning() {
    check(
        org.apache.spark.package$.MODULE$.SPARK_VERSION(),
        scala.util.Properties.versionNumberString());
  }

  /** Throws unless this jar suits these versions, such as {@code 4.1.4} and {@code 2.13.17}. */
  public static void check(String spark, String scala) {
    Target running = new Target(minor(spark), minor(scala));
    if (running.equals(OWN)) return;
    String advice =
        ALL.contains(running)
            ? "Use " + running.jar() + " in its place."
            : "Ferro has no jar for that: use " + choices() + ", or take it out of spark.plugins.";
    throw new IllegalStateException(
        String.format(
            "%s is for %s, but this is %s. %s", OWN.jar(), OWN, new Target(spark, scala), advice));
  }

  private static String choices() {
    return String.join(" or ", ALL.stream().map(Target::toString).toList());
  }

  private static String minor(String version) {
    return String.join(".", Arrays.stream(version.split("\\.")).limit(2).toList());
  }

  private record Target(String spark, String scala) {
    String jar() {
      return "ferro-spark" + spark + ".jar";
    }

    @Override
    public String toString() {
      return "Spark " + spark + " with Scala " + scala;
    }
  }
}
