package dev.onceward.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.Envelope;
import dev.onceward.internal.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The sends that a caller has given up on, and that the client still pursues. When the same message
 * is sent again, it joins its first send and so keeps its sequence id. Otherwise each attempt
 * during an outage would queue one more copy, which the broker could not know. It is thread-safe.
 */
final class OpenSends {
  private static final int MAX_KEPT = 10_000;

  private final Map<String, CompletableFuture<?>> byDigest = new LinkedHashMap<>();

  synchronized void keep(String topic, Envelope message, CompletableFuture<?> confirmation) {
    byDigest.put(digestOf(topic, message), confirmation);
    if (byDigest.size() > MAX_KEPT) {
      byDigest.remove(byDigest.keySet().iterator().next());
    }
  }

  /** Hands out the confirmation of an exact copy of {@code message}, unless that has failed. */
  synchronized @Nullable CompletableFuture<?> take(String topic, Envelope message) {
    CompletableFuture<?> confirmation =
        byDigest.isEmpty() ? null : byDigest.remove(digestOf(topic, message));
    return confirmation == null || confirmation.isCompletedExceptionally() ? null : confirmation;
  }

  private static String digestOf(String topic, Envelope message) {
    MessageDigest digest = Sha256.digester();
    add(digest, topic);
    add(digest, message.id().orElse(""));
    add(digest, message.orderKey().orElse(""));
    add(digest, message.isTombstone() ? "" : Sha256.hex(message.body()));
    new TreeMap<>(message.headers())
        .forEach(
            (name, value) -> {
              add(digest, name);
              add(digest, value);
            });
    return HexFormat.of().formatHex(digest.digest());
  }

  private static void add(MessageDigest digest, String field) {
    byte[] bytes = field.getBytes(UTF_8);
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
    digest.update(bytes);
  }
}
