package dev.onceward.jdbc;

import java.time.Duration;

/** Reaches the setting that only tests have, so that a dead relay holds up no run for long. */
public final class ShortLeases {
  private ShortLeases() {}

  public static JdbcOutbox.Builder of(JdbcOutbox.Builder outbox, Duration lease) {
    return outbox.lease(lease);
  }
}
