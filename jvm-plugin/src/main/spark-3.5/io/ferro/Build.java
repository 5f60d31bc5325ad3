package io.ferro;

/** What this jar is compiled against. */
interface Build {
  String SPARK = "3.5";
  String SCALA = "2.12";
}
