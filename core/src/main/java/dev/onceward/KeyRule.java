package dev.onceward;

/** Finds the key of a message. {@link Keys} has the usual rules, and a lambda will do too. */
@FunctionalInterface
public interface KeyRule {
  /**
   * Returns the key, which must be equal for every copy of the message.
   *
   * @throws IllegalArgumentException if it has none. Such a message never takes effect.
   */
  Key keyOf(Envelope message);

  /** Returns whether the rule rests on {@link Envelope#position()}, which some sources lack. */
  default boolean usesPosition() {
    return false;
  }
}
