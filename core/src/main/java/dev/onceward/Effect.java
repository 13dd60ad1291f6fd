package dev.onceward;

/**
 * Work that must happen once.
 *
 * @param <C> what the inbox gives it to work with
 * @param <E> what it may throw
 */
@FunctionalInterface
public interface Effect<C, E extends Exception> {
  /** Does the work. To undo it and leave the key free, throw. */
  void run(C context) throws E;
}
