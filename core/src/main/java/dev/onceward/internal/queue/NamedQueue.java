package dev.onceward.internal.queue;

import dev.onceward.Source;
import java.time.Duration;

/** One queue in a store, under its stored name. */
public record NamedQueue(QueueStore store, String name, Bell bell, Duration lease) {
  public Taker taker() {
    return new Taker(store, name, lease);
  }

  /** Returns a source that looks for other processes' messages at least this often. */
  public Source source(Duration pollInterval) {
    return new QueueSource(this, pollInterval);
  }
}
