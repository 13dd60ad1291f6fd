package dev.onceward.cli;

import dev.onceward.OncewardException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the durations and moments that options take. */
final class Times {
  private static final Pattern DURATION = Pattern.compile("([1-9]\\d{0,8})([smhd])");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  private Times() {}

  /** Reads a duration such as 90s, 30m, 12h or 7d. */
  static Optional<Duration> duration(String text) {
    Matcher form = DURATION.matcher(text);
    if (!form.matches()) {
      return Optional.empty();
    }
    ChronoUnit unit = Objects.requireNonNull(UNITS.get(form.group(2)));
    return Optional.of(Duration.of(Long.parseLong(form.group(1)), unit));
  }

  /** Reads an age, or a time with its offset. One without would mean another time elsewhere. */
  static Instant moment(String text, String option) {
    try {
      return duration(text)
          .map(Instant.now()::minus)
          .orElseGet(() -> OffsetDateTime.parse(text).toInstant());
    } catch (DateTimeParseException e) {
      throw new OncewardException(
          "%s %s is no time. Write an age such as 30m, 12h or 7d, or a time with its offset, such as 2027-01-31T08:00Z."
              .formatted(option, text));
    }
  }
}
