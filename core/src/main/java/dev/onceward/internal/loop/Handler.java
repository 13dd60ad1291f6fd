package dev.onceward.internal.loop;

import dev.onceward.Key;
import dev.onceward.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Where a processor's messages take effect: an inbox or a sink. */
public abstract class Handler {
  Handler() {}

  /**
   * Settles {@code jobs} in order.
   *
   * @throws dev.onceward.BatchException at the first that fails
   * @throws dev.onceward.UnavailableException if it could not begin, so that all must come again
   */
  abstract List<Outcome> handle(List<Job> jobs, Settings settings);

  /** Is called before messages from the source are parked. It may be called again. */
  void beforeParking(List<Job> jobs) {}

  /** Throws if what lies behind the handler is down. */
  abstract void probe(Key any);

  abstract boolean dropsDuplicates();

  /** Returns whether {@code key} is known to have taken effect. */
  abstract boolean isDone(Key key);

  /** Returns for how long keys are remembered, or nothing if age makes no replay unsafe. */
  abstract Optional<Duration> retention();
}
