package dev.onceward.testservers;

import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testkit.internal.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A private Redis or Valkey, or a Sentinel. It writes an append-only file, without syncing it. */
public final class RedisServer implements AutoCloseable {
  private static final Map<String, RedisServer> SHARED = new ConcurrentHashMap<>();

  private final Workspace workspace = Workspace.create("redis");
  private final int port = Loopback.freePort();
  private final ServerProcess process;

  private RedisServer(String program, boolean sentinel, String... settings) {
    String file =
        "bind %s\nport %d\n%s\n%s\n"
            .formatted(
                Loopback.HOST,
                port,
                sentinel
                    ? ""
                    : "save \"\"\nappendonly yes\nappendfsync no\nrepl-diskless-sync-delay 0",
                String.join("\n", settings));
    List<String> command =
        new ArrayList<>(
            List.of(
                Programs.find(program).toString(),
                workspace.write("server.conf", file).toString()));
    if (sentinel) {
      command.add("--sentinel");
    }
    process =
        new ServerProcess(workspace, command, sentinel ? "+monitor" : "Ready to accept", "TERM");
  }

  /** Returns this JVM's Redis, which is started on first use. */
  public static RedisServer shared() {
    return SHARED.computeIfAbsent("redis-server", program -> new RedisServer(program, false));
  }

  /** Returns this JVM's Valkey, which is started on first use. */
  public static RedisServer sharedValkey() {
    return SHARED.computeIfAbsent("valkey-server", program -> new RedisServer(program, false));
  }

  /** Starts a Redis of your own, with more lines for its configuration file. */
  public static RedisServer start(String... settings) {
    return new RedisServer("redis-server", false, settings);
  }

  /** Starts a Valkey of your own. */
  public static RedisServer startValkey() {
    return new RedisServer("valkey-server", false);
  }

  /** Starts a Sentinel that alone decides when this server, as {@code name}, is replaced. */
  public RedisServer watchedAs(String name) {
    return new RedisServer(
        "redis-server",
        true,
        "sentinel monitor %s %s %d 1".formatted(name, Loopback.HOST, port),
        "sentinel down-after-milliseconds " + name + " 2000",
        "sentinel failover-timeout " + name + " 5000");
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://" + Loopback.HOST + ":" + port;
  }

  public ServerProcess process() {
    return process;
  }

  @Override
  public void close() {
    workspace.close();
  }
}
