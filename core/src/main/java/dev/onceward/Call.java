package dev.onceward;

import org.jspecify.annotations.Nullable;

/**
 * Work that must happen once, and whose result every duplicate gets too.
 *
 * @param <C> what the inbox gives it to work with
 * @param <R> its result
 * @param <E> what it may throw
 */
@FunctionalInterface
public interface Call<C, R extends @Nullable Object, E extends Exception> {
  /** Does the work. To undo it and leave the key free, throw. */
  R run(C context) throws E;
}
