package io.ferro.expr

object Dialect extends Spark42Dialect("4.2")
