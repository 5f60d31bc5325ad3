package io.ferro;

/** What this jar is compiled against. */
interface Build {
  String SPARK = "4.0";
  String SCALA = "2.13";
}
