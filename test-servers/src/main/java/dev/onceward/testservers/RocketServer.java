package dev.onceward.testservers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** A RocketMQ name server and one broker. Its address is the name server's. */
public final class RocketServer implements BrokerServer, AutoCloseable {
  /**
   * The replication listener ignores the bind address, so this stands in for it. A broker may also
   * say that it has booted ten seconds before it registers.
   */
  private static final String LAUNCHER =
      """
      import org.apache.rocketmq.broker.BrokerStartup;

      public class Launcher extends org.apache.rocketmq.store.ha.DefaultHAService {
        @Override public void start() {}
        @Override public void shutdown() {}

        public static void main(String[] args) throws Exception {
          var broker = BrokerStartup.start(BrokerStartup.createBrokerController(args));
          while (broker.getBrokerOuterAPI().getBrokerClusterInfo().getBrokerAddrTable().isEmpty()) {
            broker.registerBrokerAll(true, false, true);
            Thread.sleep(50);
          }
          System.out.println("The broker has registered.");
        }
      }
      """;

  private static final String BROKER =
      """
      brokerName=broker-a
      namesrvAddr=%1$s
      fetchNamesrvAddrByAddressServer=false
      brokerIP1=%2$s
      brokerIP2=%2$s
      bindAddress=%2$s
      listenPort=%3$d
      storePathRootDir=%4$s/store
      mappedFileSizeCommitLog=16777216
      mappedFileSizeConsumeQueue=200000
      mappedFileSizeTimerLog=1048576
      timerFlushIntervalMs=3600000
      maxHashSlotNum=10000
      maxIndexNum=40000
      diskMaxUsedSpaceRatio=95
      diskSpaceWarningLevelRatio=99
      diskSpaceCleanForciblyRatio=99
      brokerFastFailureEnable=false
      osPageCacheBusyTimeOutMills=60000
      messageDelayLevel=%5$s
      transactionCheckInterval=500
      transactionTimeOut=1000
      transactionOpBatchInterval=100
      transactionCheckMax=1000
      """;

  private static final String LOGIN =
      """
      authenticationEnabled=true
      authenticationMetadataProvider=org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider
      initAuthenticationUser={"username":"%s","password":"%s"}
      innerClientAuthenticationCredentials={"accessKey":"%1$s","secretKey":"%2$s"}
      """;

  private static @Nullable RocketServer shared;

  private final Workspace workspace = Workspace.create("rocketmq");
  private final String classpath = workspace.dir() + ":" + JvmServers.classpath("rocketmq");
  private final String address;
  private final ServerProcess broker;

  private RocketServer(String moreSettings) {
    int port = Loopback.freePort();
    address = Loopback.HOST + ":" + port;
    workspace.write("rmq.logback.xml", "<configuration><root level=\"OFF\"/></configuration>");
    Path names = workspace.write("names.properties", "listenPort=" + port + "\nbindAddress=" + Loopback.HOST);
    LoggedProcess nameServer = workspace.start(command("org.apache.rocketmq.namesrv.NamesrvStartup", names));
    compileLauncher();
    nameServer.awaitOutput("boot success");
    String settings = BROKER.formatted(address, Loopback.HOST, brokerPort(), workspace.dir(), "1s ".repeat(18).strip());
    Path file = workspace.write("broker.properties", settings + moreSettings);
    // An orderly shutdown takes 12 seconds.
    broker = new ServerProcess(workspace, command("Launcher", file), "has registered", "KILL");
  }

  /** Returns this JVM's server, which is started on first use. */
  public static synchronized RocketServer shared() {
    if (shared == null) {
      shared = new RocketServer("");
    }
    return shared;
  }

  /** Starts a server of its own, whose broker admits only this user. */
  public static RocketServer withLogin(String user, String password) {
    return new RocketServer(LOGIN.formatted(user, password));
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public ServerProcess process() {
    return broker;
  }

  @Override
  public void close() {
    workspace.close();
  }

  private List<String> command(String main, Path settings) {
    List<String> options =
        List.of(
            "-Drocketmq.home.dir=" + workspace.dir(),
            "-Duser.home=" + workspace.dir(),
            "-Djava.io.tmpdir=" + workspace.dir(),
            // Where it would look for name servers on the web.
            "-Drocketmq.namesrv.domain=" + Loopback.HOST + ":" + Loopback.freePort());
    return JvmServers.command(classpath, options, main, "-c", settings.toString());
  }

  private void compileLauncher() {
    String source = workspace.write("Launcher.java", LAUNCHER).toString();
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-cp", classpath, source) != 0) {
      throw new IllegalStateException("The broker's launcher does not compile.");
    }
    try {
      Files.createDirectories(workspace.dir().resolve("META-INF/service"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    workspace.write("META-INF/service/org.apache.rocketmq.store.ha.HAService", "Launcher");
  }

  /** A broker also listens two ports below its own. */
  private static int brokerPort() {
    int port = Loopback.freePort();
    try (ServerSocket below = Loopback.listen(port - 2)) {
      return port;
    } catch (IOException taken) {
      return brokerPort();
    }
  }
}
