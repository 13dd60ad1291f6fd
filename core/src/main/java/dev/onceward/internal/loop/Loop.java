package dev.onceward.internal.loop;

import dev.onceward.OncewardException;
import dev.onceward.Processor;
import dev.onceward.Source;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A processor's life: the one thread that talks to the source, and its starting and stopping. */
public final class Loop {
  private static final Logger log = LoggerFactory.getLogger(Processor.class);

  private final Settings settings;
  private final Source source;
  private final Listeners listeners;
  private final Control control;
  private final Intake intake;
  private final Backlog backlog;
  private final List<Thread> helpers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean used = new AtomicBoolean();
  private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final Thread thread;
  private volatile boolean untilIdle;

  public Loop(Settings settings, Source source, List<Processor.Listener> listeners) {
    this.settings = settings;
    this.source = source;
    this.listeners = new Listeners(listeners);
    this.control = new Control(settings.name(), this.listeners);
    this.intake = new Intake(settings, source);
    this.backlog = new Backlog(settings);
    this.thread = control.thread("source", this::live);
  }

  /** Returns once the source is open, and throws if it cannot be opened. */
  public void start(boolean untilIdle) {
    if (used.getAndSet(true)) {
      if (control.isStopping() && !opened.isDone()) {
        return; // It was closed first, as by a signal during start-up.
      }
      throw new IllegalStateException("A processor runs once. Build another.");
    }
    this.untilIdle = untilIdle;
    thread.start();
    if (!opened.join()) {
      await();
    }
  }

  /** Waits for the end, and throws what caused it. An interrupt stops the processor. */
  public void await() {
    try {
      thread.join();
    } catch (InterruptedException e) {
      close();
      Thread.currentThread().interrupt();
    }
    Throwable failure = control.failure();
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (failure != null) {
      throw new OncewardException("The processor stopped: " + Text.describe(failure), failure);
    }
  }

  public void close() {
    control.stop();
    if (!used.getAndSet(true)) {
      ended.complete(true);
      source.close();
    }
    // A handler or a listener may call this, and cannot wait for itself.
    if (Thread.currentThread() != thread && !helpers.contains(Thread.currentThread())) {
      ended.join();
    }
  }

  private void live() {
    try (source) {
      source.open(settings.ordered());
      startHelpers();
      opened.complete(true);
      try {
        flow();
      } finally {
        drain();
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      control.fail(e);
    } finally {
      control.stop();
      opened.complete(false);
      ended.complete(true);
    }
  }

  private void startHelpers() {
    List<Thread> threads = new ArrayList<>();
    for (int i = 1; i <= settings.workers(); i++) {
      Worker worker = new Worker(settings, control, listeners, backlog, intake::finished);
      threads.add(control.thread("worker-" + i, worker));
    }
    helpers.addAll(threads);
    threads.forEach(Thread::start);
  }

  private void flow() throws InterruptedException {
    Control.Outage outage = control.new Outage();
    while (!control.isStopping()) {
      try {
        intake.acknowledge();
        if (intake.isEmpty() && isFinished()) {
          return;
        }
        if (isExhausted() || !intake.hasRoom() || (control.isPaused() && !outage.isOn())) {
          intake.holdOn();
        } else {
          poll();
        }
        outage.end();
      } catch (UnavailableException e) {
        outage.waitOut(e);
      }
    }
  }

  private void poll() {
    try {
      backlog.add(intake.poll());
    } catch (UnavailableException e) {
      throw e;
    } catch (RuntimeException e) {
      control.fail(e); // What came before it, such as the good part of a file, is still worked off.
    }
  }

  private boolean isExhausted() {
    return control.failure() != null || source.hasEnded();
  }

  private boolean isFinished() {
    return isExhausted() || (untilIdle && source.isCaughtUp());
  }

  /** Lets the handlers in flight finish while their deliveries stay alive, whatever has failed. */
  private void drain() throws InterruptedException {
    control.stop();
    backlog.close();
    for (Thread helper : helpers) {
      helper.join(5);
      while (helper.isAlive()) {
        try {
          intake.holdOn();
          intake.acknowledge();
        } catch (RuntimeException e) {
          log.debug("The source failed while handlers were finishing", e);
        }
      }
    }
    try {
      intake.acknowledge();
    } catch (UnavailableException e) {
      log.warn("Settled messages will be delivered again: {}", Text.describe(e));
    }
  }
}
