package dev.onceward.kafka;

import dev.onceward.OncewardException;
import dev.onceward.internal.Deadline;
import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks about topics and groups. Unlike a producer's questions, these never create a topic. */
final class Cluster implements AutoCloseable {
  private static final Pattern TOPIC_NAME = Pattern.compile("(?!\\.{1,2}$)[\\w.-]{1,249}");

  private final String broker;
  private final Admin admin;

  Cluster(ClientSettings settings) {
    broker = settings.broker();
    admin = Errors.construct(settings, () -> Admin.create(settings.forAdmin()));
  }

  static String requireTopicName(String name) {
    if (!TOPIC_NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "Kafka cannot have a topic \"%s\". A name is 1 to 249 of a-z, A-Z, 0-9, '.', '_' and '-'."
              .formatted(Text.printable(name, 300)));
    }
    return name;
  }

  /** Returns the topic as it is now, and makes it with the broker's defaults if it may. */
  Topic topic(String name, boolean creates, Deadline deadline) {
    Optional<Topic> topic = find(name, deadline);
    if (topic.isEmpty() && !creates) {
      throw new Failures.Missing(broker, "topic", name);
    }
    if (topic.isEmpty()) {
      NewTopic defaults = new NewTopic(name, Optional.empty(), Optional.empty());
      awaitUnless(
          TopicExistsException.class, admin.createTopics(List.of(defaults)).all(), deadline);
    }
    // The controller confirms a topic before every broker has heard of it.
    while (topic.isEmpty()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
      topic = find(name, deadline);
    }
    return topic.get();
  }

  boolean hasAll(Collection<String> topics, Deadline deadline) {
    return awaitUnless(
            UnknownTopicOrPartitionException.class,
            admin.describeTopics(topics).allTopicNames(),
            deadline)
        .isPresent();
  }

  void ping(Deadline deadline) {
    await(admin.describeCluster().nodes(), deadline);
  }

  Optional<Topic> find(String name, Deadline deadline) {
    return awaitUnless(
            UnknownTopicOrPartitionException.class,
            admin.describeTopics(List.of(name)).allTopicNames(),
            deadline)
        .map(found -> found.get(name))
        .map(found -> new Topic(name, found.topicId(), found.partitions().size()));
  }

  /** Returns the group's offsets, without those that belong to an earlier topic of this name. */
  Map<TopicPartition, Long> committed(String group, Topic topic, Deadline deadline) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(), deadline)
        .forEach(
            (partition, offset) -> {
              if (partition.topic().equals(topic.name()) && offset != null && topic.owns(offset)) {
                offsets.put(partition, offset.offset());
              }
            });
    return offsets;
  }

  /** Returns where each partition starts or ends. An open transaction lies before the end. */
  Map<TopicPartition, Long> offsets(Topic topic, OffsetSpec which, Deadline deadline) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    topic.partitions().forEach(partition -> asked.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(admin.listOffsets(asked).all(), deadline)
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  /** Stores a group's offsets. Kafka does not allow that while the group has members. */
  void commitIfEmpty(
      String group, Map<TopicPartition, OffsetAndMetadata> offsets, Deadline deadline) {
    awaitUnless(
        UnknownMemberIdException.class,
        admin.alterConsumerGroupOffsets(group, offsets).all(),
        deadline);
  }

  private <T> Optional<T> awaitUnless(
      Class<? extends Throwable> expected, Future<T> answer, Deadline deadline) {
    try {
      return Optional.ofNullable(await(answer, deadline));
    } catch (OncewardException e) {
      if (Text.hasCause(e, expected)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private <T> T await(Future<T> answer, Deadline deadline) {
    try {
      return answer.get(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw Errors.of(broker, Objects.requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException e) {
      throw Failures.unreachable(broker, new TimeoutException("It did not answer in time."));
    } catch (InterruptedException e) {
      throw Errors.interrupted(broker, e);
    }
  }

  @Override
  public void close() {
    // The client takes a wait of zero for one without end.
    admin.close(Duration.ofMillis(1));
  }
}
