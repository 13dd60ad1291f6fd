package dev.onceward.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.onceward.Envelope;
import dev.onceward.internal.Sha256;
import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Wire;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** A message in the form in which it is published. */
record Publication(String routingKey, AMQP.BasicProperties properties, Envelope message) {
  private static final String DEDUPLICATION = "x-deduplication-header";
  private static final int PERSISTENT = 2;

  static Publication of(Envelope message, String routingKey, boolean deduplicates) {
    Map<String, String> headers = Wire.headersOf(message);
    message
        .orderKey()
        .ifPresent(
            key -> headers.put(Wire.ORDER_KEY, Text.requireWellFormed(key, "The order key")));
    if (message.isTombstone()) {
      headers.put(Wire.TOMBSTONE, "true");
    }
    headers.keySet().forEach(name -> ShortText.require(name, "The header's name"));
    if (deduplicates) {
      headers.put(DEDUPLICATION, digest(routingKey, headers, message.body()));
    }
    AMQP.BasicProperties.Builder properties =
        new AMQP.BasicProperties.Builder()
            .deliveryMode(PERSISTENT)
            .messageId(message.id().filter(ShortText::fits).orElse(null))
            .headers(new HashMap<>(headers));
    for (Property property : Property.values()) {
      properties = property.write(headers, properties);
    }
    return new Publication(
        ShortText.require(routingKey, "The routing key"), properties.build(), message);
  }

  /** Covers more than the id, so that only an exact copy is dropped. */
  private static String digest(String routingKey, Map<String, String> headers, byte[] body) {
    MessageDigest digest = Sha256.digester();
    add(digest, routingKey);
    new TreeMap<>(headers)
        .forEach(
            (name, value) -> {
              add(digest, name);
              add(digest, value);
            });
    return HexFormat.of().formatHex(digest.digest(Sha256.of(body)));
  }

  private static void add(MessageDigest digest, String text) {
    digest.update((text.length() + ":" + text).getBytes(UTF_8));
  }
}
