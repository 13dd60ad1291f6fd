package dev.onceward.spring.internal;

import dev.onceward.Key;
import dev.onceward.internal.Text;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;

/** Carries a failed call's key to the error handler, which sees only the exception. */
final class FailedKeys {
  private static final Map<Throwable, Key> KEYS = Collections.synchronizedMap(new WeakHashMap<>());

  private FailedKeys() {}

  static void note(Throwable failure, List<Key> keys) {
    if (keys.size() == 1) {
      KEYS.put(failure, keys.get(0));
    }
  }

  static Optional<Key> of(Throwable failure) {
    return Text.causes(failure).stream().map(KEYS::get).filter(Objects::nonNull).findFirst();
  }
}
