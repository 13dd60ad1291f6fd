package dev.onceward.testkit;

import dev.onceward.LeaseStore;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One run of a {@link CrashTest}. Faults strike before and after each <i>step</i>, which is a call
 * of something watched, made on the thread that runs the handler.
 *
 * @param <M> the type of the messages
 */
public final class Trial<M> {
  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private @Nullable Callable<CrashTest.Handler<M>> process;
  private @Nullable Callable<?> state;

  Trial() {}

  /** Sets the code under test. What it keeps in memory survives crashes, and twins share it. */
  public void handler(CrashTest.Handler<M> handler) {
    Objects.requireNonNull(handler, "handler");
    process(() -> handler);
  }

  /**
   * Like {@link #handler}, and {@code start} is called again after each crash and for a second
   * consumer, so that a guard which lives in one process's memory is found out.
   */
  public void process(Callable<CrashTest.Handler<M>> start) {
    this.process = Objects.requireNonNull(start, "start");
  }

  /** Sets how to read the result after the last delivery. Results are compared by equals(). */
  public void state(Callable<?> read) {
    this.state = Objects.requireNonNull(read, "read");
  }

  /**
   * Makes each statement and each commit a step. A fault there breaks the connection and rolls its
   * transaction back, so the handler must borrow a connection for each message.
   */
  public DataSource watch(DataSource dataSource) {
    return WatchedSql.of(dataSource);
  }

  /** Makes each claim, completion and release a step. Give its inbox a short lease. */
  public LeaseStore watch(LeaseStore store) {
    return (scope, terms) -> watch(LeaseStore.Scope.class, store.open(scope, terms));
  }

  /**
   * Makes each call of an interface's methods a step, such as those of a mail gateway. An error
   * there is an {@link dev.onceward.UnavailableException}.
   */
  public <T> T watch(Class<T> type, T target) {
    return Watched.of(type, target);
  }

  /** Returns {@code resource}, and closes it when this run ends. */
  public <T extends AutoCloseable> T closing(T resource) {
    resources.push(resource);
    return resource;
  }

  CrashTest.Handler<M> start() throws Exception {
    if (process == null) {
      throw new IllegalArgumentException("The set-up called neither handler() nor process().");
    }
    return process.call();
  }

  @Nullable Object read() throws Exception {
    if (state == null) {
      throw new IllegalArgumentException("The set-up did not call state().");
    }
    return state.call();
  }

  void end() throws Exception {
    if (!resources.isEmpty()) {
      try (AutoCloseable rest = this::end;
          AutoCloseable newest = resources.pop()) {
        // Each is closed, even if another throws.
      }
    }
  }
}
