package dev.onceward.internal.loop;

import dev.onceward.Key;
import dev.onceward.Outcome;
import java.util.List;

/** Where a processor's messages take effect. */
public abstract class Handler {
  Handler() {}

  /**
   * Settles {@code jobs} in order.
   *
   * @throws dev.onceward.BatchException at the first that fails
   */
  abstract List<Outcome> handle(List<Job> jobs);

  /** Returns whether {@code key} has taken effect. It throws if what lies behind is down. */
  abstract boolean probe(Key key);
}
