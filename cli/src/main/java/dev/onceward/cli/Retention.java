package dev.onceward.cli;

import dev.onceward.LeasedInbox;
import dev.onceward.OncewardException;
import dev.onceward.jdbc.JdbcInbox;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The value of {@code --retention}. A null duration means forever. */
record Retention(@Nullable Duration duration) {
  static Retention parse(String text) {
    if (text.equals("forever")) {
      return new Retention(null);
    }
    return new Retention(
        Times.duration(text)
            .orElseThrow(
                () ->
                    new OncewardException(
                        "--retention %s is no duration. Write it like 90s, 30m, 12h, 7d or forever."
                            .formatted(text))));
  }

  JdbcInbox.Builder applyTo(JdbcInbox.Builder inbox) {
    return duration == null ? inbox.keepForever() : inbox.retention(duration);
  }

  LeasedInbox.Builder applyTo(LeasedInbox.Builder inbox) {
    return duration == null ? inbox.keepForever() : inbox.retention(duration);
  }
}
