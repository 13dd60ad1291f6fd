package dev.onceward.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.DurableQueue;
import dev.onceward.Envelope;
import dev.onceward.Ids;
import dev.onceward.Keys;
import dev.onceward.Processor;
import dev.onceward.UnavailableException;
import dev.onceward.internal.KeyText;
import dev.onceward.internal.Sha256;
import dev.onceward.internal.Text;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Where one listener's failed messages go. They are stored in a queue of the embedded broker, from
 * which a processor feeds them to the listener again, with its backoff, dead letters and replay.
 */
final class ParkingLot {
  private static final String KEY = "onceward-key";

  private final String name;
  private final Stores stores;
  private final DurableQueue queue;
  private final BooleanSupplier isRunning;
  private final Consumer<Envelope> listener;

  ParkingLot(String wanted, Stores stores, BooleanSupplier isRunning, Consumer<Envelope> listener) {
    String plain = wanted.replaceAll("[^!-~]", "_");
    this.name =
        plain.equals(wanted) && plain.length() <= Text.MAX_NAME_BYTES
            ? wanted
            : plain.substring(0, Math.min(80, plain.length()))
                + "#"
                + Sha256.hex(wanted.getBytes(UTF_8)).substring(0, 12);
    this.stores = stores;
    this.queue = stores.queue();
    this.isRunning = isRunning;
    this.listener = listener;
  }

  String name() {
    return name;
  }

  /** Returns only once the message is stored. */
  void park(Envelope.Builder message, Throwable failure) {
    FailedKeys.of(failure).ifPresent(key -> message.header(KEY, KeyText.whole(key)));
    queue.sink(name).send(message.id(Ids.uuidV7()).build());
  }

  Processor.Builder retries() {
    return Processor.builder(name, queue.source(name))
        .key(
            message ->
                Optional.ofNullable(message.headers().get(KEY))
                    .map(KeyText::key)
                    .orElseGet(() -> Keys.messageId().keyOf(message)))
        .each(new PassThrough(stores), (nothing, message) -> deliver(message))
        .parkIn(queue)
        .batchSize(1);
  }

  private void deliver(Envelope message) {
    if (!isRunning.getAsBoolean()) {
      throw new UnavailableException("The listener's container is not running.");
    }
    listener.accept(message);
  }
}
