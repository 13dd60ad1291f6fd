package dev.onceward.jdbc.internal;

import dev.onceward.BatchException;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.Outcome;
import dev.onceward.internal.BatchKeys;
import dev.onceward.internal.Deadline;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Turns a call into a {@link Settlement}, and its stop into the exception that callers know. */
final class Settler {
  private final Attempt attempt;
  private final Duration maxWait;
  private final BatchLimit limit = new BatchLimit();

  Settler(Attempt attempt, Duration maxWait) {
    this.attempt = attempt;
    this.maxWait = maxWait;
  }

  @SuppressWarnings("unchecked") // The reason is the effect's E, or unchecked.
  <E extends Exception> Outcome one(Key key, Attempt.Work work) throws E {
    try {
      return settle(List.of(BatchKeys.require(key)), work).get(0);
    } catch (Settlement.Stopped stopped) {
      throw (E) stopped.reason;
    }
  }

  <M> List<Outcome> batch(List<M> messages, Function<? super M, Key> keyOf, Attempt.Work work) {
    BatchKeys batch = BatchKeys.of(messages, keyOf);
    try {
      return batch.settled(
          batch.keyless() != null && attempt.isJoined() ? List.of() : settle(batch.keys(), work));
    } catch (Settlement.Stopped stopped) {
      if (stopped.reason instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new BatchException(stopped.index, stopped.settled, stopped.reason);
    }
  }

  /** Runs {@code effect} on the fresh messages as lists. */
  <M> List<Outcome> all(
      List<M> messages, Function<? super M, Key> keyOf, MessageEffect<Connection, List<M>> effect) {
    return batch(
        messages,
        keyOf,
        new Attempt.Work() {
          @Override
          public void run(Connection db, List<Integer> fresh) throws Exception {
            List<M> some = new ArrayList<>(fresh.size());
            fresh.forEach(index -> some.add(messages.get(index)));
            effect.run(db, some);
          }

          @Override
          public boolean takesLists() {
            return true;
          }
        });
  }

  private List<Outcome> settle(List<Key> keys, Attempt.Work work) throws Settlement.Stopped {
    return new Settlement(attempt, limit, Deadline.after(maxWait), keys, work).run();
  }
}
