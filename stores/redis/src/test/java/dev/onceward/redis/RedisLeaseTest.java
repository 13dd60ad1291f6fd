package dev.onceward.redis;

import dev.onceward.testservers.RedisServer;

class RedisLeaseTest extends RedisLeaseContract {
  @Override
  protected String address() {
    return RedisServer.shared().url();
  }
}
