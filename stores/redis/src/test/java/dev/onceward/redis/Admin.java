package dev.onceward.redis;

import dev.onceward.testservers.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;

/** A test's own way into a server. */
final class Admin {
  static final RedisClient CLIENT = RedisClient.create();

  private Admin() {}

  static RedisCommands<String, String> of(RedisServer server) {
    return CLIENT.connect(RedisURI.create(server.url())).sync();
  }
}
