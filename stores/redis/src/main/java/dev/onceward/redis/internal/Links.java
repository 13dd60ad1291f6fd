package dev.onceward.redis.internal;

import dev.onceward.internal.Text;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Connects to Redis in each of its shapes. */
public final class Links {
  private static final Duration LONGEST_RECONNECT_DELAY = Duration.ofSeconds(1);

  private Links() {}

  public static RedisURI parse(String url) {
    try {
      return RedisURI.create(url);
    } catch (RuntimeException e) {
      // Its message would quote the URL, password and all.
      throw new IllegalArgumentException(
          "The Redis URL is malformed. Write it like redis://user:password@host:6379, with special characters percent-encoded.");
    }
  }

  /** Returns a URI's host and port, or its master's name. */
  public static String label(RedisURI uri) {
    return Text.printable(
        uri.getSentinelMasterId() != null
            ? "redis-sentinel://#" + uri.getSentinelMasterId()
            : uri.getSocket() != null
                ? uri.getSocket()
                : "redis://"
                    + uri.getHost()
                    + ":"
                    + uri.getPort()
                    + (uri.getDatabase() == 0 ? "" : "/" + uri.getDatabase()),
        300);
  }

  /** Connects with a client of our own, to the whole cluster if the server is part of one. */
  public static Link own(RedisURI given, Duration timeout) {
    RedisURI uri = copy(given, timeout);
    String label = "Redis at " + label(uri);
    ClientResources resources =
        ClientResources.builder()
            .reconnectDelay(
                Delay.exponential(Duration.ZERO, LONGEST_RECONNECT_DELAY, 2, TimeUnit.MILLISECONDS))
            .build();
    List<AbstractRedisClient> clients = new ArrayList<>();
    Runnable shutdown =
        () -> {
          clients.forEach(client -> client.shutdown(Duration.ZERO, timeout));
          resources.shutdown(0, timeout.toMillis(), TimeUnit.MILLISECONDS).awaitUninterruptibly();
        };
    ClientOptions options =
        ClientOptions.builder()
            .socketOptions(SocketOptions.builder().connectTimeout(timeout).keepAlive(true).build())
            .timeoutOptions(TimeoutOptions.enabled(timeout))
            .build();
    try {
      RedisClient single = RedisClient.create(resources, uri);
      clients.add(single);
      single.setOptions(options);
      StatefulRedisConnection<byte[], byte[]> connection = single.connect(ByteArrayCodec.INSTANCE);
      if (!connection.sync().info("cluster").contains("cluster_enabled:1")) {
        return of(label, connection, shutdown);
      }
      connection.close();
      RedisClusterClient cluster = RedisClusterClient.create(resources, uri);
      clients.add(cluster);
      cluster.setOptions(
          ClusterClientOptions.builder(options)
              .topologyRefreshOptions(
                  ClusterTopologyRefreshOptions.builder()
                      .enablePeriodicRefresh(Duration.ofSeconds(30))
                      .adaptiveRefreshTriggersTimeout(Duration.ofSeconds(1))
                      .build())
              .build());
      return of(label, cluster.connect(ByteArrayCodec.INSTANCE), shutdown);
    } catch (RedisException e) {
      shutdown.run();
      throw Faults.of(label, e);
    }
  }

  public static Link borrowed(RedisClient client) {
    try {
      StatefulRedisConnection<byte[], byte[]> connection = client.connect(ByteArrayCodec.INSTANCE);
      return of("Redis", connection, connection::close);
    } catch (RedisException e) {
      throw Faults.of("Redis", e);
    }
  }

  public static Link borrowed(RedisClusterClient client) {
    try {
      StatefulRedisClusterConnection<byte[], byte[]> connection =
          client.connect(ByteArrayCodec.INSTANCE);
      return of("Redis Cluster", connection, connection::close);
    } catch (RedisException e) {
      throw Faults.of("Redis Cluster", e);
    }
  }

  private static RedisURI copy(RedisURI given, Duration timeout) {
    RedisURI.Builder copy = RedisURI.builder(given).withTimeout(timeout);
    if (given.getSentinelMasterId() != null) {
      copy.withSentinelMasterId(given.getSentinelMasterId());
      given.getSentinels().forEach(sentinel -> copy.withSentinel(copy(sentinel, timeout)));
    }
    return copy.build();
  }

  private static Link of(
      String label, StatefulRedisConnection<byte[], byte[]> connection, Runnable closer) {
    return new Link(label, connection.async(), () -> List.of(connection.async()), closer);
  }

  private static Link of(
      String label, StatefulRedisClusterConnection<byte[], byte[]> connection, Runnable closer) {
    return new Link(
        label,
        connection.async(),
        () ->
            connection.getPartitions().stream()
                .filter(node -> node.is(RedisClusterNode.NodeFlag.UPSTREAM) && !node.hasNoSlots())
                // By host and port this is the connection that routed commands take. By id it is
                // not.
                .<RedisClusterAsyncCommands<byte[], byte[]>>map(
                    node ->
                        connection
                            .getConnection(node.getUri().getHost(), node.getUri().getPort())
                            .async())
                .toList(),
        closer);
  }
}
