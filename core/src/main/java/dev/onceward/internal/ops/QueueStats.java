package dev.onceward.internal.ops;

import dev.onceward.internal.queue.StoreQueue;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one queue holds.
 *
 * @param waiting those that are due, not yet due or running
 * @param oldest the age of the oldest that is not dead, or zero
 */
public record QueueStats(
    Kind kind, String name, long waiting, long held, long dead, Duration oldest) {
  /** What a queue is for. */
  public enum Kind {
    PARKED(StoreQueue.PARKED),
    OUTBOX(StoreQueue.OUTBOX),
    QUEUE(StoreQueue.QUEUE);

    private final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns the figures of a stored name, or nothing if that is no queue's. */
  public static Optional<QueueStats> of(
      String stored, long waiting, long held, long dead, long oldestMillis) {
    return Stream.of(Kind.values())
        .filter(kind -> stored.startsWith(kind.prefix))
        .findFirst()
        .map(
            kind ->
                new QueueStats(
                    kind,
                    stored.substring(kind.prefix.length()),
                    waiting,
                    held,
                    dead,
                    Duration.ofMillis(Math.max(0, oldestMillis))));
  }

  /** Returns how many are not dead. */
  public long live() {
    return waiting + held;
  }
}
