package dev.onceward.redis.internal;

import dev.onceward.OncewardException;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Failures;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.Set;

/** Tells Redis's errors apart by their codes, which are their first words. */
final class Faults {
  /** The command did not run, and soon will. */
  private static final Set<String> MOMENTARY =
      Set.of("TRYAGAIN", "CLUSTERDOWN", "LOADING", "MASTERDOWN", "READONLY", "MOVED", "ASK");

  private static final Set<String> OUTAGES =
      Set.of("OOM", "MISCONF", "NOREPLICAS", "BUSY", "UNBLOCKED");
  private static final Set<String> LOGIN = Set.of("NOAUTH", "WRONGPASS");

  private Faults() {}

  /** Returns the server's code, or an empty string if it has not answered. */
  static String code(Throwable failure) {
    return Text.causes(failure).stream()
        .filter(RedisCommandExecutionException.class::isInstance)
        .map(answer -> String.valueOf(answer.getMessage()).split(" ", 2)[0])
        .findFirst()
        .orElse("");
  }

  static boolean isMomentary(Throwable failure) {
    return MOMENTARY.contains(code(failure));
  }

  static OncewardException of(String label, Throwable failure) {
    String code = code(failure);
    if (code.isEmpty()) {
      return Failures.unreachable(label, failure);
    }
    if (LOGIN.contains(code)) {
      return Failures.loginRefused(label, failure);
    }
    return MOMENTARY.contains(code) || OUTAGES.contains(code)
        ? new UnavailableException(label + " cannot take writes now.", failure)
        : new OncewardException(label + " refused a command.", failure);
  }
}
