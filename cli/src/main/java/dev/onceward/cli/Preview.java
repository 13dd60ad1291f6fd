package dev.onceward.cli;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.OncewardException;
import dev.onceward.Source;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** A file or a pipe whose first messages are looked at, and then delivered like the rest. */
final class Preview implements Source {
  private static final int MAX_MESSAGES = 1000;
  private static final long MAX_BYTES = Envelope.MAX_BODY_BYTES;
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final Source source;
  private final Deque<Delivery> held = new ArrayDeque<>();

  Preview(Source source) {
    this.source = source;
  }

  /**
   * Opens the source and reads until a message passes {@code test}. If the first messages all fail
   * it, the call is at fault and not they, and this throws.
   *
   * @param live whether the source may fall silent. Then the run goes on without a verdict.
   */
  void requireOneThatPasses(Consumer<Envelope> test, boolean live) {
    source.open(false);
    IllegalArgumentException first = null;
    long bytes = 0;
    while (held.size() < MAX_MESSAGES && bytes < MAX_BYTES && !source.hasEnded()) {
      List<Delivery> next = source.poll(1, MAX_BYTES, PATIENCE);
      if (next.isEmpty() && live && !held.isEmpty() && !source.hasEnded()) {
        return;
      }
      for (Delivery delivery : next) {
        held.add(delivery);
        bytes += delivery.envelope().size();
        try {
          if (delivery.defect().isEmpty()) {
            test.accept(delivery.envelope());
            return;
          }
        } catch (IllegalArgumentException e) {
          first = first == null ? e : first;
        }
      }
    }
    if (first != null) {
      throw new OncewardException(
          "%s No message %s has all that --key and --sql need, so nothing was applied."
              .formatted(
                  first.getMessage(),
                  source.hasEnded() ? "in the input" : "among the first " + held.size()));
    }
  }

  @Override
  public void open(boolean ordered) {}

  @Override
  public List<Delivery> poll(int max, long maxBytes, Duration wait) {
    if (held.isEmpty()) {
      return source.poll(max, maxBytes, wait);
    }
    List<Delivery> taken = new ArrayList<>();
    for (long bytes = 0; !held.isEmpty() && taken.size() < max && bytes < maxBytes; ) {
      bytes += held.element().envelope().size();
      taken.add(held.remove());
    }
    return taken;
  }

  @Override
  public void acknowledge(List<Delivery> deliveries) {
    source.acknowledge(deliveries);
  }

  @Override
  public boolean isCaughtUp() {
    return held.isEmpty() && source.isCaughtUp();
  }

  @Override
  public boolean hasEnded() {
    return held.isEmpty() && source.hasEnded();
  }

  @Override
  public boolean isDurable() {
    return source.isDurable();
  }

  @Override
  public void close() {
    source.close();
  }
}
