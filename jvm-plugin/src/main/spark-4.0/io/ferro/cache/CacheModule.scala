package io.ferro.cache

import io.ferro.modules.FerroModule

/** Spark 4.0 does not let a cache's serializer choose the plan that fills it. */
final class CacheModule extends FerroModule
