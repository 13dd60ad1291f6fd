package dev.onceward.internal.queue;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** Tells this process's takers that a queue is worth another look. */
public final class Bell {
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition rung = lock.newCondition();
  private final AtomicLong rings = new AtomicLong();

  public void ring() {
    lock.lock();
    try {
      rings.incrementAndGet();
      rung.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Returns how often it has rung. Read this before looking, so that no ring is missed. */
  public long rings() {
    return rings.get();
  }

  /** Waits until it has rung more than {@code heard} times, or the time is up. */
  public void await(long heard, Duration time) {
    lock.lock();
    try {
      for (long left = TimeUnit.NANOSECONDS.convert(time); rings.get() == heard && left > 0; ) {
        left = rung.awaitNanos(left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      lock.unlock();
    }
  }
}
