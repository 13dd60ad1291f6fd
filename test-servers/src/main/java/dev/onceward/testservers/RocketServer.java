package dev.onceward.testservers;

import dev.onceward.testkit.internal.LoggedProcess;
import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.stream.Stream;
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
          while (!isListed(broker)) {
            broker.registerBrokerAll(true, false, true);
            Thread.sleep(50);
          }
          System.out.println("The broker has registered.");
        }

        static boolean isListed(org.apache.rocketmq.broker.BrokerController broker) {
          try {
            return !broker.getBrokerOuterAPI().getBrokerClusterInfo().getBrokerAddrTable().isEmpty();
          } catch (Exception notYet) {
            return false;
          }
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
      transactionTimeOut=3000
      transactionOpBatchInterval=100
      transactionCheckMax=1000
      transactionMetricFlushInterval=1000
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
  private final List<String> tlsOptions;
  private final String address;
  private final ServerProcess broker;

  private RocketServer(String moreSettings, boolean tls) {
    // By default each listener spends seconds on an RSA key of its own.
    tlsOptions = tls ? enforceTls() : List.of("-Dtls.server.mode=disabled");
    int port = Loopback.freePort();
    address = Loopback.HOST + ":" + port;
    workspace.write("rmq.logback.xml", "<configuration><root level=\"OFF\"/></configuration>");
    Path names =
        workspace.write(
            "names.properties", "listenPort=" + port + "\nbindAddress=" + Loopback.HOST);
    LoggedProcess nameServer =
        workspace.start(command("org.apache.rocketmq.namesrv.NamesrvStartup", names));
    compileLauncher();
    nameServer.awaitOutput("boot success");
    String settings =
        BROKER.formatted(
            address, Loopback.HOST, brokerPort(), workspace.dir(), "1s ".repeat(18).strip());
    Path file = workspace.write("broker.properties", settings + moreSettings);
    // An orderly shutdown takes 12 seconds.
    broker = new ServerProcess(workspace, command("Launcher", file), "has registered", "KILL");
  }

  /** Returns this JVM's server, which is started on first use. */
  public static synchronized RocketServer shared() {
    if (shared == null) {
      shared = new RocketServer("", false);
    }
    return shared;
  }

  /** Starts a server of its own, which speaks only TLS, and whose broker admits only this user. */
  public static RocketServer withLogin(String user, String password) {
    return new RocketServer(LOGIN.formatted(user, password), true);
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
    return JvmServers.command(
        classpath,
        Stream.concat(options.stream(), tlsOptions.stream()).toList(),
        main,
        "-c",
        settings.toString());
  }

  private List<String> enforceTls() {
    try {
      Certificates.make(workspace);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return List.of(
        "-Dtls.enable=true",
        "-Dtls.server.mode=enforcing",
        "-Dtls.test.mode.enable=false",
        "-Dtls.server.certPath=cert.pem",
        "-Dtls.server.keyPath=key.pem");
  }

  private void compileLauncher() {
    String source = workspace.write("Launcher.java", LAUNCHER).toString();
    if (ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-proc:none", "-cp", classpath, source)
        != 0) {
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
