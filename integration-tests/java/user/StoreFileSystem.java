package user;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Local files as `store:`. Like an object store it keeps no fine times, and like HDFS it knows a host
 * for each file. A file does not open while `_stall` lies beside it.
 */
public class StoreFileSystem extends RawLocalFileSystem {
  public static final AtomicInteger STALLED = new AtomicInteger();

  @Override
  public URI getUri() {
    return URI.create("store:///");
  }

  @Override
  public String getScheme() {
    return "store";
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(local.getLen(), local.isDirectory(), 1, 1L << 27, 1000, local.getPath());
  }

  @Override
  public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) {
    String[] hosts = {"keeper"};
    return new BlockLocation[] {new BlockLocation(hosts, hosts, 0, file.getLen())};
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    File stall = new File(pathToFile(path).getParent(), "_stall");
    while (stall.exists()) {
      System.setProperty("store.stalled", "" + STALLED.incrementAndGet());
      try {
        Thread.sleep(3_600_000);
      } catch (InterruptedException interrupt) {
        throw new InterruptedIOException();
      } finally {
        System.setProperty("store.stalled", "" + STALLED.decrementAndGet());
      }
    }
    return super.open(path, bufferSize);
  }
}
