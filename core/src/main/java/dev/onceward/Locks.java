package dev.onceward;

import java.time.Duration;

/**
 * Named locks across processes. A lock only serialises: it remembers nothing, so it does not stop a
 * duplicate that comes later. Locks are not reentrant. Thread-safe.
 *
 * <pre>{@code
 * try (FencedLock lock = locks.acquire("account-7", Duration.ofSeconds(5))) {
 *   store.write(value, lock.token()); // The store refuses a lower token than it has seen.
 * }
 * }</pre>
 */
@FunctionalInterface
public interface Locks {
  /**
   * Takes the lock {@code name}, whose name has at most 100 bytes.
   *
   * @throws BusyException if it is still another's after {@code maxWait}
   * @throws UnavailableException if the store is down
   */
  FencedLock acquire(String name, Duration maxWait);
}
