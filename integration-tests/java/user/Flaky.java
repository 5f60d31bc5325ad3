package user;

import org.apache.spark.sql.api.java.UDF1;

/** Gives its argument, but throws once after the property `user.flaky` has been set. */
public final class Flaky implements UDF1<Long, Long> {
  @Override
  public Long call(Long value) {
    if (System.clearProperty("user.flaky") != null) {
      throw new IllegalStateException("only this once");
    }
    return value;
  }
}
