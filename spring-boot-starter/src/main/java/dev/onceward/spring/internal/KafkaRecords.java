package dev.onceward.spring.internal;

import dev.onceward.ConflictException;
import dev.onceward.Envelope;
import dev.onceward.internal.Text;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.springframework.kafka.support.serializer.DeserializationException;

/** A consumer record as it is parked. It is a stored format: see docs/spring.md. */
final class KafkaRecords {
  private static final String PLACE = "kafka-place";
  private static final String KEY = "kafka-key";
  private static final String TYPE = "kafka-type";
  private static final String UNREADABLE = "unreadable";
  private static final Pattern HEADER = Pattern.compile("(?s)\\d+ (.*)");

  private KafkaRecords() {}

  static Envelope.Builder envelopeOf(ConsumerRecord<?, ?> record, Throwable failure) {
    Values.requireFaithful(record.key());
    Values.requireFaithful(record.value());
    Optional<byte[]> unreadable =
        Text.causes(failure).stream()
            .filter(DeserializationException.class::isInstance)
            .map(DeserializationException.class::cast)
            .findFirst()
            .map(e -> e.isKey() ? Values.bytesOf(record.value()) : e.getData());
    Envelope.Builder envelope =
        Envelope.builder()
            .topic(record.topic())
            .body(unreadable.orElseGet(() -> Values.bytesOf(record.value())))
            .header(TYPE, unreadable.isPresent() ? UNREADABLE : Values.typeOf(record.value()))
            .header(KEY, Values.toText(record.key()))
            .header(
                PLACE,
                record.partition()
                    + " "
                    + record.offset()
                    + " "
                    + record.timestamp()
                    + " "
                    + record.timestampType().name());
    Header[] headers = record.headers().toArray();
    for (int i = 0; i < headers.length; i++) {
      envelope.header(i + " " + headers[i].key(), Values.toText(headers[i].value()));
    }
    return envelope;
  }

  static ConsumerRecord<Object, Object> recordOf(Envelope message) {
    String type = header(message, TYPE);
    if (type.equals(UNREADABLE)) {
      throw new ConflictException(
          "The consumer's deserializer could not read this record. Send a corrected one to its topic.");
    }
    RecordHeaders headers = new RecordHeaders();
    message
        .headers()
        .forEach(
            (name, value) -> {
              Matcher own = HEADER.matcher(name);
              if (own.matches()) {
                headers.add(own.group(1), (byte[]) Values.fromText(value));
              }
            });
    String[] place = header(message, PLACE).split(" ", -1);
    return new ConsumerRecord<>(
        message.topic(),
        Integer.parseInt(place[0]),
        Long.parseLong(place[1]),
        Long.parseLong(place[2]),
        TimestampType.valueOf(place[3]),
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        Values.fromText(header(message, KEY)),
        Values.read(type, message.body()),
        headers,
        Optional.empty());
  }

  private static String header(Envelope message, String name) {
    return Objects.requireNonNull(message.headers().get(name), name);
  }
}
