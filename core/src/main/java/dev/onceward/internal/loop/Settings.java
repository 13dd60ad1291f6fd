package dev.onceward.internal.loop;

import dev.onceward.KeyRule;
import dev.onceward.internal.monitor.Hooks;
import dev.onceward.internal.queue.NamedQueue;

/** What a processor was built with. */
public record Settings(
    String name,
    KeyRule keyRule,
    Handler handler,
    NamedQueue parked,
    RetryPolicy retry,
    boolean ordered,
    int workers,
    int batchSize,
    Hooks hooks) {
  /** Polling stops at this many body bytes in memory. One large message may overshoot it. */
  static final long MAX_BYTES = 16 << 20;

  /** One batch for each worker to work on, and one to be ready for it. */
  int maxInFlight() {
    return 2 * workers * batchSize;
  }
}
