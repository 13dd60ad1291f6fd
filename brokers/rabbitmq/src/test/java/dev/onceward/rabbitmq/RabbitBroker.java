package dev.onceward.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.testkit.broker.Broker;
import dev.onceward.testservers.BrokerServer;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.RabbitServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** RabbitMQ with the queues that Onceward makes by default, which are quorum queues. */
public final class RabbitBroker implements Broker {
  interface ChannelWork<T> {
    T run(Channel channel) throws Exception;
  }

  static String uri() {
    return "amqp://" + RabbitServer.shared().address();
  }

  /** Runs {@code work} with the broker's own client. */
  static <T> T natively(ChannelWork<T> work) {
    try {
      ConnectionFactory factory = new ConnectionFactory();
      factory.setUri(uri());
      factory.setAutomaticRecoveryEnabled(false);
      try (Connection connection = factory.newConnection()) {
        return work.run(connection.createChannel());
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static void publish(String queue, AMQP.BasicProperties properties, String body) {
    natively(
        channel -> {
          channel.confirmSelect();
          channel.basicPublish("", queue, properties, body.getBytes(UTF_8));
          channel.waitForConfirmsOrDie(60_000);
          return null;
        });
  }

  @Override
  public BrokerServer server() {
    return RabbitServer.shared();
  }

  @Override
  public Source source(String address, String topic, boolean creates) {
    RabbitSource.Builder source = RabbitSource.builder("amqp://" + address, topic);
    return (creates ? source.createIfMissing() : source).build();
  }

  @Override
  public Sink sink(String address, String topic, boolean creates, Duration timeout) {
    RabbitSink.Builder sink = RabbitSink.builder("amqp://" + address).topic(topic).timeout(timeout);
    return (creates ? sink.createIfMissing() : sink).build();
  }

  @Override
  public void sendNatively(String topic, String body, Map<String, String> headers) {
    publish(
        topic, new AMQP.BasicProperties.Builder().headers(new HashMap<>(headers)).build(), body);
  }

  @Override
  public void deleteTopic(String topic) {
    natively(channel -> channel.queueDelete(topic));
  }

  /** No client can extend RabbitMQ's limit. {@link StrictServerTest} runs a handler past it. */
  @Override
  public Duration deliveryLimit() {
    return Duration.ZERO;
  }

  @Override
  public String newDatabase() {
    return Engine.POSTGRESQL.newDatabase().url();
  }
}
