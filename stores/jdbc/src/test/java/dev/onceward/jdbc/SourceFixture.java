package dev.onceward.jdbc;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A source that a test feeds, and that records what the processor does with it. */
class SourceFixture implements Source {
  final Queue<String> acknowledged = new ConcurrentLinkedQueue<>();
  final Set<String> revoked = ConcurrentHashMap.newKeySet();
  final AtomicInteger polled = new AtomicInteger();
  final AtomicInteger keepAlives = new AtomicInteger();
  volatile boolean closed;
  private final BlockingQueue<Delivery> waiting = new LinkedBlockingQueue<>();

  /** Returns the message with this id and body. "a1" has the order key "a". */
  static Envelope message(String id) {
    return Envelope.builder().id(id).orderKey(id.substring(0, 1)).text(id).build();
  }

  static String idOf(Envelope message) {
    return message.id().orElse("?");
  }

  SourceFixture add(String... ids) {
    return add(List.of(ids));
  }

  SourceFixture add(List<String> ids) {
    return add(ids.stream().map(SourceFixture::message).toArray(Envelope[]::new));
  }

  SourceFixture add(Envelope... messages) {
    return deliver(Stream.of(messages).map(this::deliveryOf).toArray(Delivery[]::new));
  }

  SourceFixture deliver(Delivery... deliveries) {
    waiting.addAll(List.of(deliveries));
    return this;
  }

  private Delivery deliveryOf(Envelope message) {
    return new Delivery() {
      @Override
      public Envelope envelope() {
        return message;
      }

      @Override
      public boolean isRevoked() {
        return revoked.contains(idOf(message));
      }
    };
  }

  @Override
  public void open(boolean ordered) {}

  @Override
  public List<Delivery> poll(int max, long maxBytes, Duration wait) {
    List<Delivery> some = new ArrayList<>();
    try {
      long bytes = 0;
      // A source may wait for less than it is allowed to, and that keeps the tests short.
      Delivery next = waiting.poll(Math.min(wait.toMillis(), 10), TimeUnit.MILLISECONDS);
      while (next != null) {
        some.add(next);
        bytes += next.envelope().size();
        next = some.size() < max && bytes < maxBytes ? waiting.poll() : null;
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    polled.addAndGet(some.size());
    return some;
  }

  @Override
  public void acknowledge(List<Delivery> deliveries) {
    if (closed) {
      throw new IllegalStateException("The source is closed.");
    }
    deliveries.forEach(delivery -> acknowledged.add(idOf(delivery.envelope())));
  }

  @Override
  public void keepAlive() {
    keepAlives.incrementAndGet();
  }

  @Override
  public boolean isCaughtUp() {
    return waiting.isEmpty();
  }

  @Override
  public boolean isDurable() {
    return false;
  }

  @Override
  public void close() {
    closed = true;
  }
}
