package dev.onceward.pulsar;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.Source;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Deadline;
import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of a durable Pulsar subscription, which is Key_Shared unless the setting {@code
 * subscriptionType} says otherwise. It acknowledges each message by itself, and waits for the
 * broker's receipt. It is not thread-safe.
 */
public final class PulsarSource implements Source {
  private final Cluster cluster;
  private final PulsarSettings settings;
  private final String topic;
  private final String subscription;
  private final boolean fromLatest;
  private final boolean creates;
  private final Map<String, MessageId> newestOfPartition = new HashMap<>();
  private @Nullable Session session;

  private PulsarSource(Builder builder) {
    settings = builder.settings;
    cluster = new Cluster(builder.serviceUrl, settings);
    topic = Cluster.requireTopic(builder.topic);
    subscription = Text.requireName(builder.subscription, "The subscription's name");
    fromLatest = builder.fromLatest;
    creates = builder.creates;
  }

  /**
   * Starts a source.
   *
   * @param serviceUrl {@code pulsar://host:port} or {@code pulsar+ssl://host:port}
   * @param topic a persistent topic, with partitions or without
   * @param subscription its name, which is the same for all who share the work
   */
  public static Builder builder(String serviceUrl, String topic, String subscription) {
    return new Builder(serviceUrl, topic, subscription);
  }

  @Override
  public void open(boolean ordered) {
    if (ordered && settings.isShared()) {
      throw new IllegalArgumentException(
          "A Shared subscription keeps no order. Set subscriptionType to Key_Shared or Failover.");
    }
    Deadline deadline = Deadline.after(Failures.CONNECT_TIMEOUT);
    if (fromLatest) {
      // This only makes the subscription. A consumer that stayed would make it again at the end of
      // a topic that was made again, and so skip the first messages.
      cluster.await(
          subscribe(SubscriptionInitialPosition.Latest, deadline).closeAsync(), topic, deadline);
    }
    session = new Session(subscribe(SubscriptionInitialPosition.Earliest, deadline));
  }

  @Override
  public List<Delivery> poll(int max, long maxBytes, Duration wait) {
    Session current = session();
    List<Delivery> polled = new ArrayList<>();
    long bytes = 0;
    try {
      while (polled.size() < max && (polled.isEmpty() || bytes < maxBytes)) {
        int millis = polled.isEmpty() ? (int) Math.min(wait.toMillis(), Integer.MAX_VALUE) : 0;
        Message<byte[]> message = current.consumer.receive(millis, TimeUnit.MILLISECONDS);
        if (message == null) {
          break;
        }
        Envelope envelope = PulsarEnvelopes.of(message);
        polled.add(
            new Received(envelope, message.getMessageId(), mayHaveComeBefore(message), current));
        bytes += envelope.size();
      }
      return polled;
    } catch (PulsarClientException e) {
      leave();
      throw Failures.unreachable(cluster.name(), e);
    }
  }

  @Override
  public void acknowledge(List<Delivery> deliveries) {
    List<MessageId> held =
        deliveries.stream()
            .filter(delivery -> !delivery.isRevoked())
            .map(delivery -> ((Received) delivery).id)
            .toList();
    if (session == null || held.isEmpty()) {
      return;
    }
    try {
      cluster.await(
          session.consumer.acknowledgeAsync(held), topic, Deadline.after(Failures.CONNECT_TIMEOUT));
    } catch (UnavailableException e) {
      // Or the broker might wait for these for as long as the connection lasts.
      leave();
      throw e;
    }
  }

  /**
   * The client answers the broker's pings by itself. This only gives up a consumer that is lost.
   */
  @Override
  public void keepAlive() {
    if (session != null && session.isLost()) {
      leave();
    }
  }

  @Override
  public boolean isCaughtUp() {
    Deadline deadline = Deadline.after(Failures.CONNECT_TIMEOUT);
    return Cursors.ask(session().consumer).stream()
        .allMatch(answer -> Cursors.isAtEnd(cluster.await(answer, topic, deadline)));
  }

  @Override
  public boolean hasPositions() {
    return true;
  }

  @Override
  public void close() {
    leave();
    cluster.close();
  }

  /**
   * Pulsar does not count what a dead consumer had, but that shows by coming behind its successors.
   */
  private boolean mayHaveComeBefore(Message<?> message) {
    MessageId newest = newestOfPartition.get(message.getTopicName());
    if (newest != null && message.getMessageId().compareTo(newest) <= 0) {
      return true;
    }
    newestOfPartition.put(message.getTopicName(), message.getMessageId());
    return message.getRedeliveryCount() > 0;
  }

  private Session session() {
    keepAlive();
    if (session == null) {
      try {
        session =
            new Session(
                subscribe(
                    SubscriptionInitialPosition.Earliest,
                    Deadline.after(Failures.CONNECT_TIMEOUT)));
      } catch (Failures.Missing e) {
        throw new UnavailableException("The topic is gone, and may be made again.", e);
      }
    }
    return session;
  }

  private Consumer<byte[]> subscribe(SubscriptionInitialPosition start, Deadline deadline) {
    cluster.find(topic, creates, deadline);
    CompletableFuture<Consumer<byte[]>> subscribing =
        cluster
            .client()
            .newConsumer()
            .loadConf(settings.consumer())
            .topic(topic)
            .subscriptionName(subscription)
            .subscriptionInitialPosition(start)
            .enableBatchIndexAcknowledgment(true)
            .acknowledgmentGroupTime(0, TimeUnit.MILLISECONDS)
            .isAckReceiptEnabled(true)
            // The client would acknowledge the chunks of a message that a paused consumer has in
            // part.
            .expireTimeOfIncompleteChunkedMessage(0, TimeUnit.MILLISECONDS)
            .subscribeAsync();
    try {
      return cluster.await(subscribing, topic, deadline);
    } catch (UnavailableException e) {
      // One that comes late would hold messages that nobody polls.
      var unused = subscribing.thenCompose(Consumer::closeAsync);
      throw e;
    }
  }

  private void leave() {
    if (session != null) {
      session.left = true;
      cluster.awaitClosed(session.consumer.closeAsync());
      session = null;
    }
  }

  /**
   * A consumer up to its first lost connection. The client would reconnect it, but keeps prefetched
   * messages that would then overtake the revoked ones. A new consumer gets them all in order.
   */
  private static final class Session {
    final Consumer<byte[]> consumer;
    volatile boolean left;

    Session(Consumer<byte[]> consumer) {
      this.consumer = consumer;
    }

    boolean isLost() {
      return left || consumer.getLastDisconnectedTimestamp() != 0;
    }
  }

  private record Received(Envelope envelope, MessageId id, boolean isRedelivered, Session session)
      implements Delivery {
    @Override
    public boolean isRevoked() {
      return session.isLost();
    }
  }

  /** Makes a {@link PulsarSource}. */
  public static final class Builder {
    private final String serviceUrl;
    private final String topic;
    private final String subscription;
    private PulsarSettings settings = new PulsarSettings(Map.of());
    private boolean fromLatest;
    private boolean creates;

    private Builder(String serviceUrl, String topic, String subscription) {
      this.serviceUrl = serviceUrl;
      this.topic = topic;
      this.subscription = subscription;
    }

    /**
     * Sets the native settings of the client and the consumer. Those of a producer are ignored.
     *
     * @throws IllegalArgumentException if one is unknown or would break the guarantee
     */
    public Builder settings(Map<?, ?> settings) {
      this.settings = new PulsarSettings(settings);
      return this;
    }

    /** Starts a new subscription behind the topic's last message, and not at its earliest. */
    public Builder fromLatest() {
      fromLatest = true;
      return this;
    }

    /** Lets the broker create a missing topic, if its {@code allowAutoTopicCreation} is on. */
    public Builder createIfMissing() {
      creates = true;
      return this;
    }

    /** Returns the source, which connects when it is opened. */
    public PulsarSource build() {
      return new PulsarSource(this);
    }
  }
}
