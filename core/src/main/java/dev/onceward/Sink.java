package dev.onceward;

import java.util.List;

/**
 * Where messages are sent. A sink holds no retry or dead-letter logic. It is thread-safe.
 *
 * <p>Every message needs an id, which it keeps through every resend: make it with {@link
 * Envelope#of}. The sink carries the id where its broker expects one.
 */
@FunctionalInterface
public interface Sink extends AutoCloseable {
  /**
   * Sends {@code messages}, and returns only when the broker has confirmed them all. If it throws,
   * any of them may have arrived: send them again, and the receiver's inbox drops the duplicates.
   *
   * @throws UnavailableException if the broker is down or did not confirm in time. Any other
   *     exception means that a message was refused.
   */
  void send(List<Envelope> messages);

  /** Sends one message, like {@link #send(List)}. */
  default void send(Envelope message) {
    send(List.of(message));
  }

  /** Throws if the broker is down. A processor asks after a failure, to tell what caused it. */
  default void probe() {}

  /**
   * Returns whether a message in a list arrives only if all before it did, and after them. If not,
   * an ordered processor puts at most one message of an order key into each list.
   */
  default boolean keepsListOrder() {
    return false;
  }

  @Override
  default void close() {}
}
