package dev.onceward.spring.internal;

import dev.onceward.internal.Backoff;
import dev.onceward.spring.Idempotent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchAcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.CommonContainerStoppingErrorHandler;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.backoff.FixedBackOff;

/** Replaces Spring Kafka's default error handling, which drops a record after ten tries. */
record KafkaListeners(BeanFactory beans, Stores stores) implements Background.Listeners {
  private static final Logger log = LoggerFactory.getLogger(Idempotent.class);
  private static final Backoff PARKING_FAILED =
      new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(1));

  @Override
  public List<ParkingLot> protect() {
    List<ParkingLot> lots = new ArrayList<>();
    beans.getBeanProvider(KafkaListenerEndpointRegistry.class).stream()
        .flatMap(registry -> registry.getListenerContainers().stream())
        .forEach(
            each -> {
              if (each instanceof AbstractMessageListenerContainer<?, ?> container) {
                protect(container).ifPresent(lots::add);
              }
            });
    return lots;
  }

  private Optional<ParkingLot> protect(AbstractMessageListenerContainer<?, ?> container) {
    String name = container.getGroupId() + "@" + topicsOf(container.getContainerProperties());
    CommonErrorHandler own = container.getCommonErrorHandler();
    if (own != null) {
      if (!(own instanceof CommonContainerStoppingErrorHandler)) {
        log.warn(
            "The Kafka listener {} keeps its own {}. It can drop messages, unless its recoverer stores them.",
            name,
            own.getClass().getName());
      }
      return Optional.empty();
    }
    // Parking would commit the failed attempt's transaction, and a replay would run outside any.
    BeanWrapper settings =
        PropertyAccessorFactory.forBeanPropertyAccess(container.getContainerProperties());
    if (Stream.of("transactionManager", "kafkaAwareTransactionManager")
        .anyMatch(
            manager ->
                settings.isReadableProperty(manager)
                    && settings.getPropertyValue(manager) != null)) {
      log.warn(
          "The Kafka listener {} is transactional, and keeps its after-rollback processor. It can drop messages, unless its recoverer stores them.",
          name);
      return Optional.empty();
    }
    Object listener = container.getContainerProperties().getMessageListener();
    ParkingLot lot =
        new ParkingLot(
            name,
            stores,
            container::isRunning,
            message -> deliver(listener, KafkaRecords.recordOf(message)));
    // If the recoverer throws, the handler seeks back, and the record comes again.
    container.setCommonErrorHandler(
        new DefaultErrorHandler(
            (record, failure) -> park(lot, record, failure), new FixedBackOff(0, 0)));
    return Optional.of(lot);
  }

  private static void park(ParkingLot lot, ConsumerRecord<?, ?> record, Exception failure) {
    try {
      lot.park(KafkaRecords.envelopeOf(record, failure), failure);
    } catch (RuntimeException e) {
      PARKING_FAILED.sleepAfter(1);
      throw e;
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // A replay has no consumer.
  private static void deliver(@Nullable Object listener, ConsumerRecord<Object, Object> record) {
    if (listener instanceof BatchAcknowledgingConsumerAwareMessageListener<?, ?> batch) {
      ((BatchAcknowledgingConsumerAwareMessageListener<Object, Object>) batch)
          .onMessage(List.of(record), () -> {}, null);
    } else {
      ((AcknowledgingConsumerAwareMessageListener<Object, Object>) listener)
          .onMessage(record, () -> {}, null);
    }
  }

  private static String topicsOf(ContainerProperties properties) {
    String[] topics = properties.getTopics();
    TopicPartitionOffset[] partitions = properties.getTopicPartitions();
    Stream<String> names =
        topics != null && topics.length > 0
            ? Stream.of(topics)
            : partitions != null && partitions.length > 0
                ? Stream.of(partitions).map(one -> one.getTopic() + "-" + one.getPartition())
                : Stream.of(String.valueOf(properties.getTopicPattern()));
    return names.sorted().collect(Collectors.joining(","));
  }
}
