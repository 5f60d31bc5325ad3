package user;

import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.*;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.*;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.*;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.*;
import org.apache.spark.unsafe.types.UTF8String;

/** A DataSource V2 of one large batch, whose vectors allow only the reads that Spark makes. */
public final class Numbers
    implements TableProvider, SupportsRead, Scan, Batch, InputPartition, PartitionReaderFactory {
  private static final int ROWS = 40_000;
  private static final StructType SCHEMA = StructType.fromDDL(
      "b boolean, t tinyint, h smallint, i int, l bigint, f float, d double, m decimal(9,2),"
          + " w decimal(30,2), s string, x binary, a array<int>, r struct<i: int>, c int");

  public StructType inferSchema(CaseInsensitiveStringMap options) { return SCHEMA; }
  public Table getTable(StructType schema, Transform[] by, Map<String, String> with) { return this; }
  public String name() { return "numbers"; }
  public StructType schema() { return SCHEMA; }
  public StructType readSchema() { return SCHEMA; }
  public Set<TableCapability> capabilities() { return Set.of(TableCapability.BATCH_READ); }
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) { return () -> this; }
  public Batch toBatch() { return this; }
  public InputPartition[] planInputPartitions() { return new InputPartition[] {this}; }
  public PartitionReaderFactory createReaderFactory() { return this; }
  public boolean supportColumnarReads(InputPartition partition) { return true; }
  public PartitionReader<InternalRow> createReader(InputPartition partition) { throw refusal(); }

  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    ColumnVector[] columns = new ColumnVector[SCHEMA.length()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new Computed(SCHEMA.apply(i).dataType(), i + 2);
    }
    ConstantColumnVector constant = new ConstantColumnVector(ROWS, DataTypes.IntegerType);
    constant.setInt(7);
    columns[columns.length - 1] = constant;
    return new PartitionReader<>() {
      private int batches = 1;

      public boolean next() { return batches-- > 0; }
      public ColumnarBatch get() { return new ColumnarBatch(columns, ROWS); }
      public void close() {}
    };
  }

  private static RuntimeException refusal() {
    return new UnsupportedOperationException("Spark would not ask for this");
  }

  /** Each value follows from its row's number. */
  private static final class Computed extends ColumnVector {
    private final int nullEvery;

    Computed(DataType type, int nullEvery) {
      super(type);
      this.nullEvery = nullEvery;
    }

    public int getInt(int row) {
      if (isNullAt(row)) {
        throw refusal();
      }
      return row;
    }

    /** The first 2,000 strings are long, so that they end a packed batch early. */
    public UTF8String getUTF8String(int row) {
      return UTF8String.fromString(getInt(row) + "é".repeat(row < 2000 ? 5000 : row % 3));
    }

    public Decimal getDecimal(int row, int precision, int scale) {
      return Decimal.apply(java.math.BigDecimal.valueOf(-getInt(row), scale), precision, scale);
    }

    public boolean isNullAt(int row) { return row % nullEvery == 1; }
    public boolean getBoolean(int row) { return getInt(row) % 3 == 0; }
    public byte getByte(int row) { return (byte) getInt(row); }
    public short getShort(int row) { return (short) getInt(row); }
    public long getLong(int row) { return (long) getInt(row) << 20; }
    public float getFloat(int row) { return getInt(row) / 4f; }
    public double getDouble(int row) { return getInt(row) / 8d; }
    public byte[] getBinary(int row) { return new byte[] {getByte(row), 0}; }
    public ColumnarArray getArray(int row) { return new ColumnarArray(getChild(0), row, row % 4); }
    public ColumnVector getChild(int ordinal) { return new Computed(DataTypes.IntegerType, 5); }
    public ColumnarMap getMap(int row) { throw refusal(); }
    public boolean hasNull() { throw refusal(); }
    public int numNulls() { throw refusal(); }
    public void close() {}
  }
}
