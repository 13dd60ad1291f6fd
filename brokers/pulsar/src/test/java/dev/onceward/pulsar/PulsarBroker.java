package dev.onceward.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.testkit.broker.Broker;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.PulsarServer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

public final class PulsarBroker implements Broker {
  private static PulsarClient client;

  /** Returns Pulsar's own client, which lasts as long as the JVM. */
  static synchronized PulsarClient client() throws PulsarClientException {
    if (client == null) {
      client =
          PulsarClient.builder().serviceUrl("pulsar://" + PulsarServer.shared().address()).build();
    }
    return client;
  }

  @Override
  public PulsarServer server() {
    return PulsarServer.shared();
  }

  @Override
  public Source source(String address, String topic, boolean creates) {
    PulsarSource.Builder source = PulsarSource.builder("pulsar://" + address, topic, "ledger");
    return (creates ? source.createIfMissing() : source).build();
  }

  @Override
  public Sink sink(String address, String topic, boolean creates, Duration timeout) {
    PulsarSink.Builder sink =
        PulsarSink.builder("pulsar://" + address).topic(topic).timeout(timeout);
    return (creates ? sink.createIfMissing() : sink).build();
  }

  @Override
  public void sendNatively(String topic, String body, Map<String, String> headers) {
    try (Producer<byte[]> producer = client().newProducer().topic(topic).create()) {
      producer.newMessage().properties(headers).value(body.getBytes(UTF_8)).send();
    } catch (PulsarClientException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deleteTopic(String topic) {
    server().admin("DELETE", "persistent/public/default/" + topic + "?force=true", "");
  }

  /** Pulsar takes nothing back while the connection lasts. */
  @Override
  public Duration deliveryLimit() {
    return Duration.ZERO;
  }

  @Override
  public String newDatabase() {
    return Engine.POSTGRESQL.newDatabase().url();
  }
}
