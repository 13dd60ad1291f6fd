package dev.onceward.redis.internal;

import dev.onceward.LeaseStore;
import dev.onceward.OncewardException;
import dev.onceward.internal.Inspector;
import dev.onceward.internal.broker.Failures;
import dev.onceward.internal.queue.QueueStore;
import io.lettuce.core.RedisURI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An operator's way into Redis. */
public final class RedisInspection extends Inspector implements AutoCloseable {
  private static final Script ALL = Script.reading("all");

  private final Redis redis;

  private RedisInspection(Redis redis) {
    this.redis = redis;
  }

  public static RedisInspection open(RedisURI uri, String prefix, int replicas) {
    Redis.requirePrefix(prefix);
    return new RedisInspection(
        new Redis(
            Links.own(uri, Failures.CONNECT_TIMEOUT), prefix, Failures.CONNECT_TIMEOUT, replicas));
  }

  @Override
  public List<String> names() {
    Map<String, String> scopes = all(Layout.registry(redis));
    Map<String, String> queues = all(RedisQueueStore.registry(redis));
    if (scopes.isEmpty() && queues.isEmpty()) {
      throw new OncewardException(
          "It holds nothing of Onceward's under the prefix \"" + redis.key("") + "\".");
    }
    return names(scopes.keySet(), queues.keySet());
  }

  @Override
  protected LeaseStore.Scope scope(String name, LeaseStore.Terms terms) {
    // A processor that only parks here has no records, and any layout shows that.
    String layout = all(Layout.registry(redis)).getOrDefault(name, Layout.SMALLEST);
    return new RedisLeases(redis, new Layout(redis, "i", name, layout), terms);
  }

  @Override
  protected QueueStore queues() {
    return new RedisQueueStore(redis);
  }

  @Override
  public void close() {
    redis.close();
  }

  private Map<String, String> all(String hash) {
    List<Object> fields = redis.run(ALL, Redis.Call.of(List.of(hash)));
    Map<String, String> all = new HashMap<>();
    for (int i = 0; i < fields.size(); i += 2) {
      all.put(Redis.text(fields.get(i)), Redis.text(fields.get(i + 1)));
    }
    return all;
  }
}
