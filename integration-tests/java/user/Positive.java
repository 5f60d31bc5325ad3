package user;

import org.apache.spark.sql.api.java.UDF1;

/** Gives its argument, and throws unless that is above zero. */
public final class Positive implements UDF1<Long, Long> {
  @Override
  public Long call(Long value) {
    if (value == null || value <= 0) {
      throw new IllegalStateException("not positive: " + value);
    }
    return value;
  }
}
