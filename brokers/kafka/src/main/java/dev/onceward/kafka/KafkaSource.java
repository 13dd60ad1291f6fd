package dev.onceward.kafka;

import dev.onceward.Delivery;
import dev.onceward.Source;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Deadline;
import dev.onceward.internal.broker.Failures;
import dev.onceward.internal.offset.Resumable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads one topic as a member of a consumer group.
 *
 * <p>It reads only committed transactions, and commits each partition up to its first message that
 * is not acknowledged. It keeps order per record key. Like every source, it is for one thread.
 */
public final class KafkaSource extends Resumable implements Source {
  /** How soon an idle source notices an outage, or that its topic is gone. */
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private final ClientSettings settings;
  private final String name;
  private final String group;
  private final boolean fromLatest;
  private final boolean creates;
  private boolean commits = true;
  private boolean closed;
  private @Nullable Cluster cluster;
  private @Nullable Topic topic;
  private @Nullable Member member;
  private Map<TopicPartition, Long> starts = Map.of();
  private Deadline nextCheck = Deadline.after(Duration.ZERO);

  private KafkaSource(Builder builder) {
    settings = new ClientSettings(builder.address, builder.settings);
    name = Cluster.requireTopicName(builder.topic);
    group = builder.group;
    fromLatest = builder.fromLatest;
    creates = builder.creates;
    if (group.isBlank()) {
      throw new IllegalArgumentException("The group is blank.");
    }
  }

  /**
   * Starts a source.
   *
   * @param address the bootstrap servers, as in {@code host:9092,other:9092}
   */
  public static Builder builder(String address, String topic, String group) {
    return new Builder(address, topic, group);
  }

  @Override
  public void open(boolean ordered) {
    if (closed || cluster != null) {
      throw new IllegalStateException("A source is opened once. Build another.");
    }
    Deadline deadline = Deadline.after(Failures.CONNECT_TIMEOUT);
    cluster = new Cluster(settings);
    Topic found = cluster.topic(name, creates, deadline);
    if (checkpoints() != null && !found.hasId()) {
      throw new IllegalArgumentException(
          "Checkpoints need the topic ids of Kafka 2.8 or later, to notice a topic that was made again.");
    }
    if (fromLatest && cluster.committed(group, found, deadline).isEmpty()) {
      starts = cluster.offsets(found, OffsetSpec.latest(), deadline);
      Map<TopicPartition, OffsetAndMetadata> ends = new HashMap<>();
      starts.forEach((partition, end) -> ends.put(partition, found.stamp(end)));
      // Or a restart before the first commit would skip to the latest again.
      cluster.commitIfEmpty(group, ends, deadline);
    }
    topic = found;
    member();
  }

  @Override
  public List<Delivery> poll(int max, long maxBytes, Duration wait) {
    fetch(wait);
    if (nextCheck.hasPassed()) {
      checkTopic(Deadline.after(Failures.CONNECT_TIMEOUT));
    }
    return member().take(max, maxBytes);
  }

  @Override
  public void acknowledge(List<Delivery> deliveries) {
    deliveries.forEach(delivery -> ((Claim.Taken) delivery).settle());
    member().commitSoon();
  }

  @Override
  public void keepAlive() {
    fetch(Duration.ZERO);
  }

  /** Returns whether the group has committed every partition to its end, whoever holds it. */
  @Override
  public boolean isCaughtUp() {
    if (member().hasFetched() || (checkpoints() != null && !member().agreesWithTheGroup())) {
      return false;
    }
    Deadline deadline = Deadline.after(Failures.CONNECT_TIMEOUT);
    Topic now = checkTopic(deadline);
    Map<TopicPartition, Long> committed = cluster().committed(group, now, deadline);
    Map<TopicPartition, Long> left = cluster().offsets(now, OffsetSpec.latest(), deadline);
    left.entrySet().removeAll(committed.entrySet());
    return left.isEmpty()
        || cluster()
            .offsets(now, OffsetSpec.earliest(), deadline)
            .entrySet()
            .containsAll(left.entrySet());
  }

  /** Returns true: a position is the topic's id, the partition and the offset. */
  @Override
  public boolean hasPositions() {
    return true;
  }

  @Override
  public void close() {
    closed = true;
    try (Cluster admin = cluster;
        Member leaving = member) {
      cluster = null;
      member = null;
    }
  }

  ClientSettings settings() {
    return settings;
  }

  /** Opens it for a caller that commits the {@link #member}'s offsets itself. */
  void openWithoutCommits() {
    commits = false;
    open(true);
  }

  /** Gives up all that is not committed, so that it is delivered again. */
  void rewind() {
    Member old = member;
    member = null;
    if (old != null) {
      old.abandon();
    }
  }

  Member member() {
    if (closed || topic == null) {
      throw new IllegalStateException("The source is not open.");
    }
    if (member == null) {
      member = new Member(settings, group, topic, starts, commits, checkpoints());
    }
    return member;
  }

  private void fetch(Duration wait) {
    Member current = member();
    try {
      if (current.poll(wait)) {
        // A record does not name its topic's id. Only a look after the fetch proves whose it is.
        nextCheck = Deadline.after(Duration.ZERO);
      }
    } catch (IllegalStateException e) {
      // The client throws this if it loses a partition mid-call. Its positions are then unknown.
      rewind();
      throw new UnavailableException(settings.broker() + " took a partition away mid-poll.", e);
    }
  }

  /** Starts afresh if the topic was made again, since the client would keep its old offsets. */
  private Topic checkTopic(Deadline deadline) {
    Topic now =
        cluster()
            .find(name, deadline)
            .orElseThrow(
                () ->
                    new UnavailableException(
                        settings.broker() + " no longer has the topic \"" + name + "\"."));
    if (topic != null && !topic.id().equals(now.id())) {
      starts = Map.of();
      rewind();
    }
    topic = now;
    nextCheck = Deadline.after(CHECK_INTERVAL);
    return now;
  }

  private Cluster cluster() {
    return Objects.requireNonNull(cluster, "The source is not open.");
  }

  /** Makes a {@link KafkaSource}. */
  public static final class Builder {
    private final String address;
    private final String topic;
    private final String group;
    private Map<?, ?> settings = Map.of();
    private boolean fromLatest;
    private boolean creates;

    private Builder(String address, String topic, String group) {
      this.address = Objects.requireNonNull(address, "address");
      this.topic = Objects.requireNonNull(topic, "topic");
      this.group = Objects.requireNonNull(group, "group");
    }

    /** Sets the client's own settings, such as those for TLS and SASL. */
    public Builder settings(Map<?, ?> settings) {
      this.settings = Map.copyOf(settings);
      return this;
    }

    /** Starts a group that has no offsets on the topic at its end. The default is its start. */
    public Builder fromLatest() {
      fromLatest = true;
      return this;
    }

    /** Makes the topic, with the broker's defaults, if it is missing when the source opens. */
    public Builder createIfMissing() {
      creates = true;
      return this;
    }

    /**
     * Returns the source, which has not connected yet.
     *
     * @throws IllegalArgumentException if a setting is unknown or would break the guarantee
     */
    public KafkaSource build() {
      return new KafkaSource(this);
    }
  }
}
