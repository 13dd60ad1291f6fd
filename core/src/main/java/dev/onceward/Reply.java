package dev.onceward;

import org.jspecify.annotations.Nullable;

/**
 * The result of {@link Inbox#call}.
 *
 * @param outcome whether the call ran now
 * @param value what the call returned; for a duplicate, what its first run returned
 * @param <R> the type of the value
 */
public record Reply<R extends @Nullable Object>(Outcome outcome, R value) {}
