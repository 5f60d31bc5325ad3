"""Delta Lake and Iceberg, which `make .tools/table-formats` fetches."""

from pathlib import Path

from testkit import ROOT, session

JARS = ROOT / ".tools" / "table-formats"


def settings(warehouse: Path) -> session.Settings:
    """Delta's tables are in the session's catalog, and Iceberg's in `ice`, under `warehouse`."""
    extensions = [
        "io.delta.sql.DeltaSparkSessionExtension",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    ]
    return {
        "spark.jars": ",".join(map(str, [session.JAR, *JARS.glob("*.jar")])),
        "spark.sql.extensions": ",".join(extensions),
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(warehouse),
    }
