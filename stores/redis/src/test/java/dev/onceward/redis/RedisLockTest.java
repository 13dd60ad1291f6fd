package dev.onceward.redis;

import dev.onceward.Locks;
import dev.onceward.testkit.store.LockContract;
import dev.onceward.testservers.RedisServer;

class RedisLockTest extends LockContract {
  /** Takes a URL. */
  public static final class Connect implements Connector {
    @Override
    public Locks connect(String address) {
      return RedisStore.connect(address).locks(LIFETIME);
    }
  }

  private RedisServer server;

  @Override
  protected Class<Connect> connector() {
    return Connect.class;
  }

  @Override
  protected String address() {
    server = server == null ? RedisServer.start() : server;
    return server.url();
  }

  @Override
  protected void wipe() {
    Admin.of(server).flushall();
  }
}
