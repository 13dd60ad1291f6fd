package dev.onceward.testkit.broker;

import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.testkit.Server;
import java.time.Duration;
import java.util.Map;

/**
 * What the contract needs of a broker module. An implementation is public and has a constructor
 * without arguments, because a consumer that is to be killed makes one in its own JVM.
 */
public interface Broker {
  /** Returns this JVM's server, which is started on first use. */
  Server server();

  /**
   * Returns a source that is not yet open, without touching {@link #server}. The sources of one
   * topic are one group, and notice a lost member soon.
   */
  Source source(String address, String topic, boolean creates);

  /** Returns a sink that waits {@code timeout} for a confirmation. */
  Sink sink(String address, String topic, boolean creates, Duration timeout);

  /** Sends one message with the broker's own client, as a producer that knows nothing of us. */
  void sendNatively(String topic, String body, Map<String, String> headers);

  /** Deletes a topic with its messages, and blocks until it is gone. */
  void deleteTopic(String topic);

  /**
   * Returns after how long the broker takes a delivery back from a source that is not kept alive.
   */
  Duration deliveryLimit();

  /** Returns the JDBC URL, with credentials, of a new and empty PostgreSQL database. */
  String newDatabase();
}
