package dev.onceward.kafka;

import dev.onceward.Delivery;
import dev.onceward.internal.Text;
import dev.onceward.internal.offset.Offset;
import dev.onceward.internal.offset.Starts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer in a group, on one incarnation of a topic. It is not thread-safe. */
final class Member implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(KafkaSource.class);
  private static final Duration HANDOVER = Duration.ofSeconds(5);
  private static final Duration LOOKUP = Duration.ofSeconds(1);

  private final String broker;
  private final Topic topic;
  private final Map<TopicPartition, Long> starts;
  private final boolean commits;
  private final @Nullable Starts checkpoints;
  private final Consumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Claim> claims = new HashMap<>();

  /** Partitions that stay paused until their committed offset has been checked. */
  private final Set<TopicPartition> unplaced = new HashSet<>();

  private final Deque<Claim.Taken> fetched = new ArrayDeque<>();
  private boolean joined;
  private boolean committing;
  private boolean warned;
  private @Nullable Exception forbidden;

  /**
   * Subscribes.
   *
   * @param starts where to start partitions that have no offset, if not at the earliest
   * @param commits false if the offsets are committed in a producer's transactions
   * @param checkpoints what overrules the group's offsets, in checkpoint mode
   */
  Member(
      ClientSettings settings,
      String group,
      Topic topic,
      Map<TopicPartition, Long> starts,
      boolean commits,
      @Nullable Starts checkpoints) {
    this.broker = settings.broker();
    this.topic = topic;
    this.starts = starts;
    this.commits = commits;
    this.checkpoints = checkpoints;
    consumer =
        Errors.construct(
            settings,
            () ->
                new KafkaConsumer<>(
                    settings.forConsumer(group),
                    new ByteArrayDeserializer(),
                    new ByteArrayDeserializer()));
    consumer.subscribe(List.of(topic.name()), new Handover());
  }

  /** Stays in the group, and fetches unless records are waiting. Returns whether any came. */
  boolean poll(Duration wait) {
    if (forbidden != null) {
      throw Errors.of(broker, forbidden);
    }
    try {
      steer();
      ConsumerRecords<byte[], byte[]> records =
          consumer.poll(fetched.isEmpty() ? wait : Duration.ZERO);
      for (TopicPartition partition : records.partitions()) {
        Claim claim = Objects.requireNonNull(claims.get(partition));
        String stream = topic.streamOf(partition.partition());
        for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
          // After a truncation the client may go back by itself.
          String position =
              checkpoints == null
                  ? topic.positionOf(record.partition(), record.offset())
                  : new Offset(
                          stream,
                          Math.min(claim.afterLastMessage(), record.offset()),
                          record.offset())
                      .position();
          fetched.add(
              claim.take(
                  record.offset(), KafkaEnvelopes.builderOf(record).position(position).build()));
        }
      }

      records
          .nextOffsets()
          .forEach(
              (partition, next) ->
                  Objects.requireNonNull(claims.get(partition)).advanceTo(next.offset()));
      commitSoon();
      return !records.isEmpty();
    } catch (KafkaException e) {
      throw Errors.of(broker, e);
    }
  }

  boolean hasFetched() {
    return !fetched.isEmpty();
  }

  /**
   * Returns whether the group's offsets are where this member is, which a checkpoint can set back.
   */
  boolean agreesWithTheGroup() {
    return joined && unplaced.isEmpty() && uncommitted().isEmpty();
  }

  List<Delivery> take(int max, long maxBytes) {
    List<Delivery> taken = new ArrayList<>();
    for (long bytes = 0; !fetched.isEmpty() && taken.size() < max && bytes < maxBytes; ) {
      Delivery delivery = fetched.remove();
      taken.add(delivery);
      bytes += delivery.envelope().size();
    }
    return taken;
  }

  /** Starts a commit of the settled prefixes, unless one is under way. A poll sends the rest. */
  void commitSoon() {
    Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted();
    if (!commits || committing || offsets.isEmpty()) {
      return;
    }
    Runnable note = noteOf(offsets);
    committing = true;
    try {
      consumer.commitAsync(
          offsets,
          (same, failure) -> {
            committing = false;
            if (failure == null) {
              note.run();
              warned = false;
            } else if (failure instanceof AuthorizationException) {
              forbidden = failure;
            } else if (!warned) {
              warned = true;
              log.warn("A commit failed, and is tried again: {}", Text.describe(failure));
            }
          });
    } catch (KafkaException e) {
      committing = false;
      throw Errors.of(broker, e);
    }
  }

  Map<TopicPartition, OffsetAndMetadata> uncommitted() {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    claims.forEach(
        (partition, claim) ->
            claim.uncommitted().ifPresent(end -> offsets.put(partition, topic.stamp(end))));
    return offsets;
  }

  /** Returns what to run once {@code offsets} are committed. It cannot touch a later claim. */
  Runnable noteOf(Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<TopicPartition, Claim> held = Map.copyOf(claims);
    return () ->
        offsets.forEach(
            (partition, end) ->
                Objects.requireNonNull(held.get(partition)).noteCommitted(end.offset()));
  }

  ConsumerGroupMetadata groupMetadata() {
    return consumer.groupMetadata();
  }

  /** Under the consumer protocol, a partition can be gone before the listener has heard of it. */
  private void steer() {
    Set<TopicPartition> assigned = consumer.assignment();
    try {
      Set<TopicPartition> paused = new HashSet<>(fetched.isEmpty() ? unplaced : claims.keySet());
      paused.retainAll(assigned);
      consumer.pause(paused);
      Set<TopicPartition> resumed = new HashSet<>(consumer.paused());
      resumed.removeAll(paused);
      consumer.resume(resumed);
      if (assigned.containsAll(unplaced)) {
        place();
      }
    } catch (IllegalStateException e) {
      if (assigned.equals(consumer.assignment())) {
        throw e;
      }
    }
  }

  private void place() {
    if (unplaced.isEmpty()) {
      return;
    }
    Map<TopicPartition, OffsetAndMetadata> committed;
    try {
      committed = consumer.committed(Set.copyOf(unplaced), LOOKUP);
    } catch (TimeoutException e) {
      return; // A former owner's transaction may still be open.
    }
    for (TopicPartition partition : unplaced) {
      OffsetAndMetadata offset = committed.get(partition);
      Long start = starts.get(partition);
      boolean counts = offset != null && topic.owns(offset);
      if (checkpoints != null) {
        OptionalLong mark =
            offset != null && counts
                ? OptionalLong.of(offset.offset())
                : start != null ? OptionalLong.of(start) : OptionalLong.empty();
        start = checkpoints.startOf(topic.streamOf(partition.partition()), mark);
      }
      if (counts && checkpoints == null) {
        consumer.seek(partition, offset);
      } else if (start != null) {
        consumer.seek(partition, start);
        Objects.requireNonNull(claims.get(partition)).startAt(start);
      } else {
        consumer.seekToBeginning(List.of(partition));
      }
    }
    unplaced.clear();
  }

  private void handOver(Collection<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted();
    offsets.keySet().retainAll(partitions);
    drop(partitions);
    if (commits && !offsets.isEmpty()) {
      try {
        consumer.commitSync(offsets, HANDOVER);
      } catch (KafkaException e) {
        log.warn("Settled messages will be delivered again: {}", Text.describe(e));
      }
    }
  }

  private void drop(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      unplaced.remove(partition);
      Optional.ofNullable(claims.remove(partition)).ifPresent(Claim::revoke);
    }
    fetched.removeIf(Delivery::isRevoked);
  }

  /** Leaves the group without a commit. */
  void abandon() {
    drop(List.copyOf(claims.keySet()));
    close();
  }

  @Override
  public void close() {
    handOver(List.copyOf(claims.keySet()));
    try {
      consumer.close(CloseOptions.timeout(HANDOVER));
    } catch (KafkaException e) {
      log.warn("The consumer did not leave its group: {}", Text.describe(e));
    }
  }

  /** The client calls this inside {@code poll}, on the caller's thread. */
  private final class Handover implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      drop(partitions);
      partitions.forEach(partition -> claims.put(partition, new Claim()));
      unplaced.addAll(partitions);
      joined = true;
      consumer.pause(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      handOver(partitions);
    }

    /** Another member may own them already, so nothing is committed. */
    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      drop(partitions);
    }
  }
}
