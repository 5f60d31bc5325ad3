import java.io.FileOutputStream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** Starts two nodes, writes yarn-site.xml, prints a line, and runs until its input ends. */
public final class MiniYarn {
  public static void main(String[] arguments) throws Exception {
    var settings = new YarnConfiguration();
    settings.setBoolean(YarnConfiguration.NM_DISK_HEALTH_CHECK_ENABLE, false);
    settings.setBoolean(YarnConfiguration.NM_VMEM_CHECK_ENABLED, false);
    settings.setInt(YarnConfiguration.YARN_MINICLUSTER_NM_PMEM_MB, 8192);
    settings.set("yarn.scheduler.capacity.root.queues", "default");
    settings.setInt("yarn.scheduler.capacity.root.default.capacity", 100);
    try (var cluster = new MiniYARNCluster("ferro", 2, 1, 1)) {
      cluster.init(settings);
      cluster.start();
      cluster.waitForNodeManagersToConnect(60_000);
      try (var file = new FileOutputStream("yarn-site.xml")) {
        cluster.getConfig().writeXml(file);
      }
      System.out.println("started");
      System.in.read();
    } catch (Throwable failure) {
      failure.printStackTrace();
    } finally {
      System.exit(0); // Its threads would keep the JVM.
    }
  }
}
