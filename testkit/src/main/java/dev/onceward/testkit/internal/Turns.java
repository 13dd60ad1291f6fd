package dev.onceward.testkit.internal;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/**
 * Keeps an {@link Alone} test apart from the others, with their set-up and tear-down.
 *
 * <p>JUnit's own resource locks will not do. They are taken for the whole of a parameterized class,
 * which would run all its tests one after another. And 5.13 can put off a test that waits for such
 * a lock and never come back to it, so that the run hangs.
 */
public final class Turns implements BeforeEachCallback, AfterEachCallback {
  private static final ReadWriteLock ROOM = new ReentrantReadWriteLock();
  private static final Namespace HELD = Namespace.create(Turns.class);

  @Override
  public void beforeEach(ExtensionContext test) {
    boolean alone = test.getRequiredTestMethod().isAnnotationPresent(Alone.class);
    Lock turn = alone ? ROOM.writeLock() : ROOM.readLock();
    turn.lock();
    test.getStore(HELD).put(Lock.class, turn);
  }

  @Override
  public void afterEach(ExtensionContext test) {
    Lock turn = test.getStore(HELD).remove(Lock.class, Lock.class);
    if (turn != null) { // Null if an earlier extension has failed.
      turn.unlock();
    }
  }
}
