package dev.onceward;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an inbox has recorded for a key. Times are by the store's clock. */
public final class Receipt {
  /** Where a key stands. Later releases may add states. */
  public enum State {
    /** It has taken effect. */
    DONE,
    /** An owner holds a lease on it. */
    RUNNING,
    /** An effect crashed or threw in hold mode, and nobody has resolved it. */
    IN_DOUBT
  }

  private final State state;
  private final @Nullable Instant doneAt;
  private final @Nullable Instant expiresAt;

  private Receipt(State state, @Nullable Instant doneAt, @Nullable Instant expiresAt) {
    this.state = state;
    this.doneAt = doneAt;
    this.expiresAt = expiresAt;
  }

  /** For stores: the receipt of a key that took effect. A null expiry means never. */
  public static Receipt done(Instant doneAt, @Nullable Instant expiresAt) {
    return new Receipt(State.DONE, Objects.requireNonNull(doneAt, "doneAt"), expiresAt);
  }

  /** For stores: the receipt of a key whose lease is running. */
  public static Receipt running() {
    return new Receipt(State.RUNNING, null, null);
  }

  /** For stores: the receipt of a key that is in doubt. */
  public static Receipt inDoubt() {
    return new Receipt(State.IN_DOUBT, null, null);
  }

  /** Returns where the key stands. */
  public State state() {
    return state;
  }

  /** Returns when the key took effect. It is present whenever the state is {@code DONE}. */
  public Optional<Instant> doneAt() {
    return Optional.ofNullable(doneAt);
  }

  /**
   * Returns the earliest time at which the record may go, or nothing if it is kept forever or is
   * not done.
   */
  public Optional<Instant> expiresAt() {
    return Optional.ofNullable(expiresAt);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Receipt that
        && state == that.state
        && Objects.equals(doneAt, that.doneAt)
        && Objects.equals(expiresAt, that.expiresAt);
  }

  @Override
  public int hashCode() {
    return Objects.hash(state, doneAt, expiresAt);
  }

  @Override
  public String toString() {
    if (doneAt == null) {
      return state.toString();
    }
    return state + " at " + doneAt + (expiresAt == null ? ", kept forever" : " until " + expiresAt);
  }
}
