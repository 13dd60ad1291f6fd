package dev.onceward;

/**
 * Work that must happen once for a message, or for a list of them.
 *
 * @param <C> what the inbox gives it to work with
 * @param <M> the message
 */
@FunctionalInterface
public interface MessageEffect<C, M> {
  /** Does the work. To undo it and leave the key free, throw. */
  void run(C context, M message) throws Exception;
}
