package dev.onceward.spring;

import static dev.onceward.testkit.internal.Patience.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.DurableQueue;
import dev.onceward.Ids;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.RabbitServer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;

class RabbitListenerTest {
  static class Single {
    private final ListenerFixture fixture;

    Single(ListenerFixture fixture) {
      this.fixture = fixture;
    }

    @RabbitListener(queuesToDeclare = @Queue("${queue}"))
    @Idempotent(scope = "payments", key = "#headers['amqp_messageId']")
    public void on(String id, @Header("cents") int cents, @Headers Map<String, Object> headers) {
      fixture.book(id.repeat(cents));
    }
  }

  static class Batch {
    private final ListenerFixture fixture;

    Batch(ListenerFixture fixture) {
      this.fixture = fixture;
    }

    @RabbitListener(queuesToDeclare = @Queue("${queue}"))
    @Idempotent(scope = "payments", key = "#item.messageProperties.messageId")
    public void on(List<Message> messages) {
      messages.forEach(message -> fixture.book(new String(message.getBody(), UTF_8)));
    }
  }

  private final String queue = "q" + Ids.uuidV7();
  private final String name = "amqp@" + queue;

  @Test
  void messageAppliesOnceAndIsNeverDiscarded() {
    try (App app = start(Engine.MYSQL, Single.class)) {
      ListenerFixture.assertDuplicatesApplyOnce(app, id -> send(app, id));
      ListenerFixture.assertBugIsParkedAndReplayed(app, name, id -> send(app, id));
      ListenerFixture.assertOutageLosesNothing(app, id -> send(app, id));

      // Spring AMQP calls a missing header fatal, and would drop the message.
      app.bean(RabbitTemplate.class).convertAndSend(queue, "no header");
      patiently()
          .untilAsserted(
              () ->
                  assertThat(app.bean(DurableQueue.class).deadLetters(name).list(0, 9))
                      .extracting(letter -> letter.envelope().text())
                      .containsExactly("no header"));
    }
  }

  @Test
  void batchAppliesOnceAndOnlyItsBadMessageDies() {
    String simple = "spring.rabbitmq.listener.simple.";
    try (App app =
        start(
            Engine.POSTGRESQL,
            Batch.class,
            simple + "consumer-batch-enabled=true",
            simple + "batch-size=3")) {
      ListenerFixture.assertDuplicatesApplyOnce(app, id -> send(app, id));
      ListenerFixture.assertBugIsParkedAndReplayed(app, name, id -> send(app, id));
    }
  }

  @Test
  void applicationsOwnRetriesAreKeptWithAWarning() {
    try (Output output = new Output();
        App app =
            start(
                Engine.POSTGRESQL,
                Single.class,
                "spring.rabbitmq.listener.simple.retry.enabled=true",
                "spring.rabbitmq.listener.simple.retry.initial-interval=1ms")) {
      assertThat(output.text()).contains(name, "can drop messages");
      app.bean(ListenerFixture.class).poison.add("bug");
      List.of("bug", "next").forEach(id -> send(app, id));
      patiently().until(() -> app.effects().contains("next"));
      assertThat(app.bean(ListenerFixture.class).tries).startsWith("bug", "bug", "bug");
      assertThat(app.db.queryLong("SELECT COUNT(*) FROM onceward_queue")).isZero();
    }
  }

  private App start(Engine engine, Class<?> listener, String... more) {
    Stream<String> properties =
        Stream.of(
            "queue=" + queue,
            "onceward.max-attempts=2",
            "spring.datasource.hikari.connection-timeout=2000",
            "spring.rabbitmq.addresses=" + RabbitServer.shared().address());
    return new App(
        App.database(engine).throughProxy(),
        "Rabbit",
        List.of(listener, ListenerFixture.class),
        Stream.concat(properties, Stream.of(more)).toArray(String[]::new));
  }

  private void send(App app, String id) {
    app.bean(RabbitTemplate.class)
        .convertAndSend(
            queue,
            (Object) id,
            message -> {
              message.getMessageProperties().setMessageId(id);
              message.getMessageProperties().setHeader("cents", 1);
              return message;
            });
  }
}
