package dev.onceward.internal.loop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.Ids;
import dev.onceward.Key;
import dev.onceward.OncewardException;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Sha256;
import dev.onceward.internal.Text;
import dev.onceward.internal.queue.Entry;
import dev.onceward.internal.queue.NewEntry;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A message on its way through the processor, with its key or the reason why it has none. */
final class Job {
  /**
   * A message that was taken from the parking queue.
   *
   * @param stalledLanes the lanes in which a message taken together with it has failed
   */
  record Retry(Entry entry, Set<String> stalledLanes) implements Delivery {
    @Override
    public Envelope envelope() {
      return entry.envelope();
    }
  }

  final Delivery delivery;
  final Envelope envelope;
  final @Nullable Throwable keyless;

  /** Null unless the processor is ordered and the message has an order key. */
  final @Nullable String lane;

  /** It may have been running when a process died. */
  boolean suspect;

  private final @Nullable Key key;
  private final boolean topicCounts;
  private @Nullable String identity;

  Job(Delivery delivery, Settings settings) {
    this.delivery = delivery;
    this.envelope = delivery.envelope();
    this.lane = settings.ordered() ? NewEntry.laneOf(envelope) : null;
    this.topicCounts = !settings.handler().dropsDuplicates();
    Key found = null;
    Throwable failure = delivery.defect().map(OncewardException::new).orElse(null);
    if (failure == null) {
      try {
        found =
            Objects.requireNonNull(
                settings.keyRule().keyOf(envelope), "The key rule returned null.");
      } catch (Exception | StackOverflowError | AssertionError e) {
        failure = e;
      }
    }
    this.key = found;
    this.keyless = failure;
  }

  /** Its key rule depends on a service that is down, which is no fault of the message. */
  boolean awaitsKey() {
    return keyless != null && Text.hasCause(keyless, UnavailableException.class);
  }

  Key key() {
    return Objects.requireNonNull(key);
  }

  @Nullable String keyText() {
    return key == null ? null : key.toString();
  }

  @Nullable Retry retry() {
    return delivery instanceof Retry retry ? retry : null;
  }

  /** Does not count the attempt that its take has just charged. */
  int attemptsSpent() {
    return delivery instanceof Retry retry ? retry.entry().attempts() - 1 : 0;
  }

  Duration age() {
    return delivery instanceof Retry retry ? retry.entry().age() : Duration.ZERO;
  }

  /** Is equal for copies that one parked entry can stand for. */
  String identity() {
    if (identity == null) {
      // Keyless messages are no twins. Only the same position proves a redelivery.
      String head =
          key != null
              ? "key\n" + key.route() + "\n" + key.text()
              : "position\n" + envelope.position().orElseGet(Ids::uuidV7);
      MessageDigest digest = Sha256.digester();
      digest.update(
          Sha256.of((topicCounts ? head + "\n" + envelope.topic() : head).getBytes(UTF_8)));
      identity = HexFormat.of().formatHex(digest.digest(envelope.body()));
    }
    return identity;
  }
}
