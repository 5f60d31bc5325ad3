package io.ferro.files.iceberg

import io.ferro.modules.FerroModule

/** Iceberg has no runtime for this version of Spark. */
final class IcebergModule extends FerroModule
