package dev.onceward.internal.loop;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.Key;
import dev.onceward.KeyRule;
import dev.onceward.OncewardException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A delivery on its way through the processor, with its key or the reason why it has none. */
final class Job {
  final Delivery delivery;
  final Envelope envelope;
  private final @Nullable Key key;
  final @Nullable Throwable keyless;

  Job(Delivery delivery, KeyRule rule) {
    this.delivery = delivery;
    this.envelope = delivery.envelope();
    Key found = null;
    Throwable failure = delivery.defect().map(OncewardException::new).orElse(null);
    if (failure == null) {
      try {
        found = Objects.requireNonNull(rule.keyOf(envelope), "The key rule returned null.");
      } catch (RuntimeException | StackOverflowError | AssertionError e) {
        failure = e;
      }
    }
    this.key = found;
    this.keyless = failure;
  }

  Key key() {
    return Objects.requireNonNull(key);
  }
}
