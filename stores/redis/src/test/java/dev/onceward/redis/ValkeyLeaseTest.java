package dev.onceward.redis;

import dev.onceward.testservers.RedisServer;

class ValkeyLeaseTest extends RedisLeaseContract {
  @Override
  protected String address() {
    return RedisServer.sharedValkey().url();
  }
}
