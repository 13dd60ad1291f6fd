package dev.onceward.internal.queue;

import dev.onceward.DeadLetters;
import dev.onceward.DurableQueue;
import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.internal.Inspector;
import dev.onceward.internal.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The one mechanism under its three names. The prefixes are a stored format. */
public final class StoreQueue implements DurableQueue {
  public static final String PARKED = "parked:";
  public static final String OUTBOX = "outbox:";
  public static final String QUEUE = "queue:";
  public static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  public static final Duration LEASE = Duration.ofSeconds(10);

  private final QueueStore store;
  private final Duration lease;
  private final Map<String, NamedQueue> queues = new ConcurrentHashMap<>();

  public StoreQueue(QueueStore store) {
    this(store, LEASE);
  }

  /** A shorter lease lets a test see a dead taker's entries come back sooner. */
  public StoreQueue(QueueStore store, Duration lease) {
    this.store = store;
    this.lease = lease;
  }

  @Override
  public Sink sink(String name) {
    return new QueueSink(named(QUEUE, name));
  }

  @Override
  public Source source(String name) {
    return named(QUEUE, name).source(POLL_INTERVAL);
  }

  @Override
  public DeadLetters deadLetters(String name) {
    return new StoredLetters(parked(name));
  }

  /** Returns the way into the whole store that this queue is in, unless that is memory. */
  public Optional<Inspector> inspector() {
    return store.inspector();
  }

  public NamedQueue parked(String processor) {
    return named(PARKED, processor);
  }

  public NamedQueue outbox(String name) {
    return named(OUTBOX, name);
  }

  private NamedQueue named(String kind, String name) {
    return queues.computeIfAbsent(
        kind + Text.requireName(name, "The name"),
        stored -> new NamedQueue(store, stored, new Bell(), lease));
  }
}
