package dev.onceward;

import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** How {@link DeadLetters#replay} works. Immutable. */
public final class ReplayOptions {
  private final boolean forced;
  private final OptionalDouble perSecond;
  private final byte @Nullable [] body;

  private ReplayOptions(boolean forced, OptionalDouble perSecond, byte @Nullable [] body) {
    this.forced = forced;
    this.perSecond = perSecond;
    this.body = body;
  }

  /** Returns the options for a replay that is due at once, unchanged and not forced. */
  public static ReplayOptions defaults() {
    return new ReplayOptions(false, OptionalDouble.empty(), null);
  }

  /** Also replays letters older than the retention, at the risk that their keys apply twice. */
  public ReplayOptions forced() {
    return new ReplayOptions(true, perSecond, body);
  }

  /** Spreads the letters' due times, in the order of their ids. The call itself does not wait. */
  public ReplayOptions pacedAt(double lettersPerSecond) {
    if (Double.isNaN(lettersPerSecond) || lettersPerSecond < 0.0001) {
      throw new IllegalArgumentException(
          "The pace must be at least 0.0001 letters a second, but is " + lettersPerSecond + ".");
    }
    return new ReplayOptions(forced, OptionalDouble.of(lettersPerSecond), body);
  }

  /** Replaces the body of the one letter that is replayed. Its key is taken anew. */
  public ReplayOptions withBody(byte[] corrected) {
    if (corrected.length > Envelope.MAX_BODY_BYTES) {
      throw new IllegalArgumentException("The corrected body is larger than 16 MiB.");
    }
    return new ReplayOptions(forced, perSecond, corrected.clone());
  }

  /** Returns whether {@link #forced()} was chosen. */
  public boolean isForced() {
    return forced;
  }

  /** Returns what {@link #pacedAt} was given. */
  public OptionalDouble pace() {
    return perSecond;
  }

  /** Returns a copy of what {@link #withBody} was given. */
  public Optional<byte[]> body() {
    return body == null ? Optional.empty() : Optional.of(body.clone());
  }
}
