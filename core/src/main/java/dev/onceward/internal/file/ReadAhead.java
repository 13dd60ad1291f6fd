package dev.onceward.internal.file;

import dev.onceward.Delivery;
import dev.onceward.OncewardException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Reads on a thread of its own, because a read from a silent pipe cannot be given a time limit. */
public final class ReadAhead {
  private static final int MAX_MESSAGES = 4096;
  private static final int MAX_BYTES = 4 << 20;

  private final MessageFile file;
  private final Thread reader = new Thread(this::readAll, "onceward-file");
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Deque<Delivery> ready = new ArrayDeque<>();
  private long readyBytes;
  private boolean finished;
  private @Nullable Throwable failure;

  public ReadAhead(MessageFile file) {
    this.file = file;
  }

  public void start() {
    reader.setDaemon(true);
    reader.start();
  }

  /** Returns what has been read. The reader's failure is thrown once all before it is taken. */
  public List<Delivery> take(int max, long maxBytes, Duration wait) {
    lock.lock();
    try {
      long nanos = TimeUnit.NANOSECONDS.convert(wait);
      while (ready.isEmpty() && !finished && nanos > 0) {
        nanos = changed.awaitNanos(nanos);
      }
      if (ready.isEmpty() && failure != null) {
        throw failure instanceof OncewardException known
            ? known
            : new OncewardException("Reading the file failed.", failure);
      }
      List<Delivery> taken = new ArrayList<>();
      long bytes = 0;
      while (!ready.isEmpty() && taken.size() < max && (taken.isEmpty() || bytes < maxBytes)) {
        Delivery delivery = ready.remove();
        taken.add(delivery);
        bytes += delivery.envelope().size();
      }
      readyBytes -= bytes;
      changed.signalAll();
      return taken;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether the whole file has been read and taken. After a failure it never has. */
  public boolean hasEnded() {
    lock.lock();
    try {
      return finished && failure == null && ready.isEmpty();
    } finally {
      lock.unlock();
    }
  }

  public void close() {
    reader.interrupt();
    file.close();
  }

  private void readAll() {
    Throwable thrown = null;
    try {
      while (offer(file.next())) {
        awaitRoom();
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      thrown = e;
    }
    lock.lock();
    try {
      failure = thrown;
      finished = true;
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  private boolean offer(@Nullable Delivery delivery) {
    if (delivery == null) {
      return false;
    }
    lock.lock();
    try {
      ready.add(delivery);
      readyBytes += delivery.envelope().size();
      changed.signalAll();
      return true;
    } finally {
      lock.unlock();
    }
  }

  private void awaitRoom() throws InterruptedException {
    lock.lockInterruptibly();
    try {
      while (ready.size() >= MAX_MESSAGES || readyBytes >= MAX_BYTES) {
        changed.await();
      }
    } finally {
      lock.unlock();
    }
  }
}
