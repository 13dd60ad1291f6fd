package dev.onceward.spring;

import static dev.onceward.testkit.internal.Patience.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.PulsarServer;
import dev.onceward.testservers.RocketServer;
import java.util.List;
import org.apache.pulsar.client.api.Message;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.junit.jupiter.api.Test;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.pulsar.core.PulsarTemplate;

class OtherListenersTest {
  static class OnPulsar {
    private final ListenerFixture fixture;

    OnPulsar(ListenerFixture fixture) {
      this.fixture = fixture;
    }

    @PulsarListener(
        topics = "payments",
        subscriptionName = "spring",
        schemaType = org.apache.pulsar.common.schema.SchemaType.STRING)
    @Idempotent(scope = "payments", key = "#headers['event']")
    public void on(Message<String> message) {
      fixture.book(message.getValue());
    }
  }

  @RocketMQMessageListener(
      topic = "payments",
      consumerGroup = "spring",
      consumeMode = ConsumeMode.ORDERLY)
  static class OnRocket implements RocketMQListener<MessageExt> {
    private final ListenerFixture fixture;

    OnRocket(ListenerFixture fixture) {
      this.fixture = fixture;
    }

    @Override
    @Idempotent(scope = "payments", key = "#headers['event']")
    public void onMessage(MessageExt message) {
      fixture.book(new String(message.getBody(), UTF_8));
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  void pulsarListenerAppliesEachMessageOnce() {
    try (App app =
        new App(
            App.database(Engine.POSTGRESQL),
            "Pulsar",
            List.of(OnPulsar.class, ListenerFixture.class),
            "spring.pulsar.client.service-url=pulsar://" + PulsarServer.shared().address(),
            "spring.pulsar.admin.service-url=http://" + Loopback.HOST + ":" + Loopback.freePort(),
            "spring.pulsar.function.enabled=false",
            "spring.pulsar.consumer.subscription.initial-position=earliest")) {
      PulsarTemplate<String> pulsar = app.bean(PulsarTemplate.class);
      ListenerFixture.assertDuplicatesApplyOnce(
          app,
          id ->
              pulsar
                  .newMessage(id)
                  .withTopic("payments")
                  .withMessageCustomizer(m -> m.property("event", id))
                  .send());
    }
  }

  @Test
  void rocketMqListenerAppliesEachMessageOnce() throws Exception {
    System.setProperty("rocketmq.namesrv.domain", Loopback.HOST + ":" + Loopback.freePort());
    String address = RocketServer.shared().address();
    createRocketTopic(address);
    try (App app =
        new App(
            App.database(Engine.POSTGRESQL),
            "RocketMQ",
            List.of(OnRocket.class, ListenerFixture.class),
            "rocketmq.name-server=" + address,
            "rocketmq.producer.group=spring-producer",
            "rocketmq.producer.send-message-timeout=30000")) {
      RocketMQTemplate rocket = app.bean(RocketMQTemplate.class);
      ListenerFixture.assertDuplicatesApplyOnce(
          app,
          id ->
              rocket.syncSendOrderly(
                  "payments",
                  MessageBuilder.withPayload(id).setHeader("event", id).build(),
                  "one queue"));
    }
  }

  /** A consumer that finds no topic looks again only after 30 seconds. A first send makes it. */
  private static void createRocketTopic(String address) throws Exception {
    DefaultMQProducer producer = new DefaultMQProducer("creator");
    producer.setNamesrvAddr(address);
    producer.start();
    try {
      var first = new org.apache.rocketmq.common.message.Message("payments", "a".getBytes(UTF_8));
      first.putUserProperty("event", "a");
      patiently().ignoreExceptions().until(() -> producer.send(first) != null);
      patiently()
          .ignoreExceptions()
          .until(() -> !producer.fetchPublishMessageQueues("payments").isEmpty());
    } finally {
      producer.shutdown();
    }
  }
}
