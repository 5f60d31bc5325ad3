package io.ferro;

/** What this jar is compiled against. */
interface Build {
  String SPARK = "4.2";
  String SCALA = "2.13";
}
