package dev.onceward.internal.queue;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.OncewardException;
import dev.onceward.Source;
import dev.onceward.internal.Deadline;
import dev.onceward.internal.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a queue: the embedded broker's, or an outbox. */
final class QueueSource implements Source {
  private static final Logger log = LoggerFactory.getLogger(QueueSource.class);
  private static final Duration SHORTEST_GAP = Duration.ofMillis(1);

  private record Taken(Entry entry) implements Delivery {
    @Override
    public Envelope envelope() {
      return entry.envelope();
    }

    @Override
    public boolean isRedelivered() {
      return entry.attempts() > 1;
    }
  }

  private final NamedQueue queue;
  private final Taker taker;
  private final Duration longestGap;
  private boolean ordered;
  private long heard;
  private Duration gap;
  private Deadline nextLook = Deadline.after(Duration.ZERO);

  QueueSource(NamedQueue queue, Duration longestGap) {
    this.queue = queue;
    this.taker = queue.taker();
    this.longestGap = longestGap;
    this.gap = longestGap;
  }

  @Override
  public void open(boolean ordered) {
    this.ordered = ordered;
  }

  /** Looks again at doubling gaps: a sender rings before its commit, and we cannot see that. */
  @Override
  public List<Delivery> poll(int max, long maxBytes, Duration wait) {
    queue.bell().await(heard, Collections.min(List.of(wait, nextLook.left())));
    if (queue.bell().rings() != heard) {
      heard = queue.bell().rings();
      gap = SHORTEST_GAP;
      nextLook = Deadline.after(Duration.ZERO); // The look is still owed if this one fails.
    } else if (!nextLook.hasPassed()) {
      keepAlive();
      return List.of();
    }
    List<Entry> entries = taker.take(max, maxBytes, ordered);
    nextLook = Deadline.after(entries.isEmpty() ? gap : Duration.ZERO);
    gap =
        entries.isEmpty()
            ? Collections.min(List.of(gap.multipliedBy(2), longestGap))
            : SHORTEST_GAP;
    return entries.stream().<Delivery>map(Taken::new).toList();
  }

  @Override
  public void acknowledge(List<Delivery> deliveries) {
    taker.remove(deliveries.stream().map(delivery -> ((Taken) delivery).entry()).toList());
    queue.bell().ring(); // Entries may have been held behind these.
  }

  @Override
  public void keepAlive() {
    taker.renewIfDue();
  }

  /** What another process has taken counts as work, since that process may be dead. */
  @Override
  public boolean isCaughtUp() {
    return !queue.store().hasWork(queue.name());
  }

  @Override
  public boolean isDurable() {
    return queue.store().isDurable();
  }

  @Override
  public void close() {
    try {
      taker.releaseAll();
    } catch (OncewardException e) {
      log.warn("Taken messages will come back when their lease ends: {}", Text.describe(e));
    }
  }
}
