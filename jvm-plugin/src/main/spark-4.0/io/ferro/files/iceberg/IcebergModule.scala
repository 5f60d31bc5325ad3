package io.ferro.files.iceberg

import io.ferro.modules.FerroModule

/** Ferro reads Iceberg only on Spark 4.1. */
final class IcebergModule extends FerroModule
