package dev.onceward.spring.internal;

import dev.onceward.Envelope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;

/** An AMQP message as it is parked. It is a stored format: see docs/spring.md. */
final class RabbitMessages {
  private static final String PROPERTY = "amqp-";
  private static final String HEADER = "header ";
  private static final List<String> PROPERTIES =
      List.of(
          "appId",
          "consumerQueue",
          "contentEncoding",
          "contentType",
          "correlationId",
          "messageId",
          "priority",
          "receivedExchange",
          "receivedRoutingKey",
          "receivedUserId",
          "replyTo",
          "timestamp",
          "type");

  private RabbitMessages() {}

  static Envelope.Builder envelopeOf(Message message) {
    Envelope.Builder envelope = Envelope.builder().body(message.getBody());
    BeanWrapper properties =
        PropertyAccessorFactory.forBeanPropertyAccess(message.getMessageProperties());
    for (String name : PROPERTIES) {
      Optional.ofNullable(properties.getPropertyValue(name))
          .ifPresent(value -> envelope.header(PROPERTY + name, Values.toText(value)));
    }
    message
        .getMessageProperties()
        .getHeaders()
        .forEach((name, value) -> envelope.header(HEADER + name, Values.toText(plain(value))));
    return envelope;
  }

  static Message messageOf(Envelope envelope) {
    MessageProperties properties = new MessageProperties();
    properties.setRedelivered(true);
    BeanWrapper setters = PropertyAccessorFactory.forBeanPropertyAccess(properties);
    envelope
        .headers()
        .forEach(
            (name, text) -> {
              if (name.startsWith(HEADER)) {
                Optional.ofNullable(Values.fromText(text))
                    .ifPresent(
                        value -> properties.setHeader(name.substring(HEADER.length()), value));
              } else if (name.startsWith(PROPERTY)) {
                setters.setPropertyValue(name.substring(PROPERTY.length()), Values.fromText(text));
              }
            });
    return new Message(envelope.body(), properties);
  }

  /** The client's own types, such as that of a long string, are kept as their text. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Map<?, ?> table) {
      Map<String, @Nullable Object> copy = new LinkedHashMap<>();
      table.forEach((name, inner) -> copy.put(String.valueOf(name), plain(inner)));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(RabbitMessages::plain).toList();
    }
    return value == null
            || value instanceof byte[]
            || value.getClass().getName().startsWith("java.")
        ? value
        : value.toString();
  }
}
