package dev.onceward.testkit.internal;

import java.lang.reflect.Method;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Keeps {@link Alone} and {@link SideBySide} tests apart. JUnit's own resource locks are taken for
 * the whole of a parameterized class, which would run all its tests one after another.
 */
final class Turns implements InvocationInterceptor {
  private static final ReadWriteLock ROOM = new ReentrantReadWriteLock();

  @Override
  public void interceptTestMethod(
      Invocation<@Nullable Void> invocation,
      ReflectiveInvocationContext<Method> test,
      ExtensionContext context)
      throws Throwable {
    Lock turn =
        test.getExecutable().isAnnotationPresent(Alone.class) ? ROOM.writeLock() : ROOM.readLock();
    turn.lock();
    try {
      invocation.proceed();
    } finally {
      turn.unlock();
    }
  }
}
