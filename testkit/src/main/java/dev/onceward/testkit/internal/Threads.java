package dev.onceward.testkit.internal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Runs work beside the test's own thread. */
public final class Threads {
  private Threads() {}

  public static <T> Future<T> start(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** Releases {@code count} threads at once, and returns their results. */
  public static <T> List<T> race(int count, IntFunction<Callable<T>> work) throws Exception {
    CyclicBarrier gate = new CyclicBarrier(count);
    List<Future<T>> futures = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Callable<T> task = work.apply(i);
      futures.add(
          start(
              () -> {
                gate.await();
                return task.call();
              }));
    }
    List<T> results = new ArrayList<>();
    for (Future<T> future : futures) {
      results.add(future.get(90, SECONDS));
    }
    return results;
  }

  public static void assertWaiting(Future<?>... futures) {
    await()
        .pollInterval(Duration.ofMillis(20))
        .during(Duration.ofMillis(200))
        .until(() -> Stream.of(futures).noneMatch(Future::isDone));
  }
}
