package dev.onceward.spring;

import static dev.onceward.testkit.internal.Patience.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.DeadLetters;
import dev.onceward.DurableQueue;
import dev.onceward.Ids;
import dev.onceward.Key;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.KafkaServer;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.Acknowledgment;

class KafkaListenerTest {
  record Payment(String id) {}

  /** An application's deserializer, whose values are objects. */
  public static class Payments implements Deserializer<Payment> {
    @Override
    public Payment deserialize(String topic, byte[] data) {
      String id = new String(data, UTF_8);
      if (id.equals("garbage")) {
        throw new IllegalArgumentException("This is no payment.");
      }
      return new Payment(id);
    }
  }

  static class Single {
    private final ListenerFixture fixture;

    Single(ListenerFixture fixture) {
      this.fixture = fixture;
    }

    @KafkaListener(topics = "${topic}")
    @Idempotent(scope = "payments", key = "#headers['event']")
    public void on(ConsumerRecord<String, Payment> record, Acknowledgment acknowledgment) {
      acknowledgment.acknowledge();
      fixture.book(record.value().id());
    }
  }

  static class Batch {
    private final ListenerFixture fixture;

    Batch(ListenerFixture fixture) {
      this.fixture = fixture;
    }

    @KafkaListener(topics = "${topic}", batch = "true")
    @Idempotent(scope = "payments", key = "#item.id")
    public void on(List<Payment> payments) {
      for (int i = 0; i < payments.size(); i++) {
        try {
          fixture.book(payments.get(i).id());
        } catch (IllegalStateException e) {
          throw new BatchListenerFailedException("One has failed.", e, i);
        }
      }
    }
  }

  static class Plain {
    @KafkaListener(topics = "${topic}")
    public void on(Payment payment) {}
  }

  static class OwnHandler {
    @Bean
    DefaultErrorHandler handler() {
      return new DefaultErrorHandler();
    }
  }

  private final String topic = "t" + Ids.uuidV7();
  private final String name = topic + "@" + topic;

  @Test
  void recordAppliesOnceAndIsNeverDiscarded() throws Exception {
    try (App app =
            start(
                Engine.POSTGRESQL,
                List.of(Single.class),
                "spring.kafka.listener.ack-mode=manual_immediate");
        Admin admin = admin()) {
      ListenerFixture.assertDuplicatesApplyOnce(app, id -> send(app, id));
      send(app, "a");
      patiently()
          .until(
              () ->
                  admin
                      .listConsumerGroupOffsets(topic)
                      .partitionsToOffsetAndMetadata()
                      .get()
                      .values()
                      .stream()
                      .anyMatch(at -> at.offset() == 7));
      ListenerFixture.assertBugIsParkedAndReplayed(app, name, id -> send(app, id));
      ListenerFixture.assertOutageLosesNothing(app, id -> send(app, id));

      send(app, "garbage");
      patiently()
          .untilAsserted(
              () ->
                  assertThat(app.bean(DurableQueue.class).deadLetters(name).list(0, 9))
                      .extracting(letter -> letter.envelope().text())
                      .containsExactly("garbage"));
    }
  }

  @Test
  void busyKeyWaitsWithoutSpendingAttempts() throws Exception {
    try (App app =
            start(
                Engine.POSTGRESQL,
                List.of(Single.class),
                "spring.kafka.listener.ack-mode=manual",
                "onceward.max-wait=1s",
                "onceward.max-attempts=1");
        Connection twin = app.db.pool(1).getConnection()) {
      DeadLetters letters = app.bean(DurableQueue.class).deadLetters(name);
      twin.setAutoCommit(false);
      app.bean(Inboxes.class).atomic("payments").in(twin).once(Key.of("busy"), db -> {});
      send(app, "busy");
      patiently().until(() -> !letters.find(Key.of("busy")).isEmpty());
      twin.rollback();
      patiently().untilAsserted(() -> assertThat(app.effects()).containsExactly("busy"));
    }
  }

  @Test
  void batchAppliesOnceAndOnlyItsBadRecordDies() throws Exception {
    try (App app =
        start(
            Engine.POSTGRESQL,
            List.of(Batch.class),
            "spring.kafka.consumer.fetch-min-size=100KB",
            "spring.kafka.consumer.fetch-max-wait=300ms")) {
      ListenerFixture.assertDuplicatesApplyOnce(app, id -> send(app, id));
      ListenerFixture.assertBugIsParkedAndReplayed(app, name, id -> send(app, id));
    }
  }

  @Test
  void applicationsOwnErrorHandlerIsKeptWithAWarning() throws Exception {
    try (Output output = new Output();
        App app = start(Engine.POSTGRESQL, List.of(Batch.class, OwnHandler.class))) {
      var container =
          (AbstractMessageListenerContainer<?, ?>)
              app.bean(KafkaListenerEndpointRegistry.class)
                  .getListenerContainers()
                  .iterator()
                  .next();
      assertThat(container.getCommonErrorHandler()).isSameAs(app.bean(DefaultErrorHandler.class));
      assertThat(output.text()).contains(name, "can drop messages");
    }
  }

  @Test
  void transactionalContainerKeepsItsRollbackWithAWarning() throws Exception {
    try (Output output = new Output();
        App app =
            start(
                Engine.POSTGRESQL,
                List.of(Plain.class),
                "spring.kafka.producer.transaction-id-prefix=tx",
                "spring.kafka.listener.auto-startup=false")) {
      assertThat(output.text()).contains(name, "transactional", "can drop messages");
    }
  }

  private App start(Engine engine, List<Class<?>> listener, String... more) throws Exception {
    try (Admin admin = admin()) {
      admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
    }
    Stream<String> properties =
        Stream.of(
            "topic=" + topic,
            "onceward.max-attempts=2",
            "spring.datasource.hikari.connection-timeout=2000",
            "spring.kafka.bootstrap-servers=" + KafkaServer.shared().address(),
            "spring.kafka.consumer.group-id=" + topic,
            "spring.kafka.consumer.auto-offset-reset=earliest",
            "spring.kafka.consumer.value-deserializer=org.springframework.kafka.support.serializer.ErrorHandlingDeserializer",
            "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
                + Payments.class.getName());
    return new App(
        App.database(engine).throughProxy(),
        "Kafka",
        Stream.concat(listener.stream(), Stream.of(ListenerFixture.class)).toList(),
        Stream.concat(properties, Stream.of(more)).toArray(String[]::new));
  }

  private static Admin admin() {
    return Admin.create(Map.of("bootstrap.servers", KafkaServer.shared().address()));
  }

  @SuppressWarnings("unchecked")
  private void send(App app, String id) {
    ProducerRecord<String, String> record = new ProducerRecord<>(topic, "key", id);
    record.headers().add("event", id.getBytes(UTF_8));
    app.bean(KafkaTemplate.class).send(record).join();
  }
}
