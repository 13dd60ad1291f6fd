package dev.onceward.redis.internal;

import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.List;
import java.util.function.Supplier;

/**
 * An open connection, to one server or to a cluster.
 *
 * @param label what errors call it. It holds no password.
 * @param primaries gives the connection to each primary over which {@code commands} writes to it
 */
public record Link(
    String label,
    RedisClusterAsyncCommands<byte[], byte[]> commands,
    Supplier<List<RedisClusterAsyncCommands<byte[], byte[]>>> primaries,
    Runnable closer) {}
