package dev.onceward.internal;

import java.time.Duration;
import java.util.Objects;

/** Checks the durations that builders are given. */
public final class Durations {
  private static final Duration LONGEST = Duration.ofDays(365_250);

  private Durations() {}

  /** Refuses less than a millisecond, and what would overflow when added to a time. */
  public static Duration requirePositive(Duration duration, String what) {
    if (Objects.requireNonNull(duration, what).compareTo(Duration.ofMillis(1)) < 0
        || duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          what + " must be between 1 millisecond and 1,000 years, but is " + duration + ".");
    }
    return duration;
  }
}
