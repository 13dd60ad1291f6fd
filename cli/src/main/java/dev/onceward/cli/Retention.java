package dev.onceward.cli;

import dev.onceward.OncewardException;
import dev.onceward.jdbc.JdbcInbox;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The value of {@code --retention}. A null duration means forever. */
record Retention(@Nullable Duration duration) {
  private static final Pattern FORM = Pattern.compile("([1-9]\\d{0,8})([smhd])");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  static Retention parse(String text) {
    if (text.equals("forever")) {
      return new Retention(null);
    }
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new OncewardException(
          "--retention " + text + " is no duration. Write it like 90s, 30m, 12h, 7d or forever.");
    }
    ChronoUnit unit = Objects.requireNonNull(UNITS.get(form.group(2)));
    return new Retention(Duration.of(Long.parseLong(form.group(1)), unit));
  }

  JdbcInbox.Builder applyTo(JdbcInbox.Builder inbox) {
    return duration == null ? inbox.keepForever() : inbox.retention(duration);
  }
}
