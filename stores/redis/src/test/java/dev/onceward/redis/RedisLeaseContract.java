package dev.onceward.redis;

import dev.onceward.LeaseStore;
import dev.onceward.testkit.store.SharedLeaseContract;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The lease contract on the server at {@link #address}. */
public abstract class RedisLeaseContract extends SharedLeaseContract {
  private static final Map<String, RedisStore> STORES = new ConcurrentHashMap<>();

  /** Connects a child process. */
  public static final class Connect implements SharedLeaseContract.Connector {
    @Override
    public LeaseStore connect(String address) {
      return RedisStore.connect(address);
    }
  }

  @Override
  protected LeaseStore store() {
    return STORES.computeIfAbsent(
        address(), url -> RedisStore.builder(url).timeout(Duration.ofMinutes(1)).build());
  }

  @Override
  protected Class<Connect> connector() {
    return Connect.class;
  }
}
