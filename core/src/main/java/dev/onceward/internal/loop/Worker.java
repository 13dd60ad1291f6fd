package dev.onceward.internal.loop;

import dev.onceward.BatchException;
import dev.onceward.BusyException;
import dev.onceward.Outcome;
import dev.onceward.Processor;
import dev.onceward.UnavailableException;
import dev.onceward.internal.StopException;
import dev.onceward.internal.Text;
import dev.onceward.internal.queue.NamedQueue;
import dev.onceward.internal.queue.Standing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes batches from the backlog, and sees each message settled or parked. */
final class Worker implements Runnable {
  private static final Logger log = LoggerFactory.getLogger(Processor.class);

  private final Crew crew;
  private final Handler handler;
  private final Control.Outage outage;
  private final Parking parking;
  private final Deque<Job> pending = new ArrayDeque<>();

  /** The lanes in which a message from the source must not run, but be parked in line. */
  private final Set<String> heldLanes = new HashSet<>();

  /** The most to hand over at once. It follows the distance between failures, which cost a redo. */
  private int window;

  private int appliedFromSource;

  Worker(Crew crew) {
    this.crew = crew;
    this.handler = crew.settings().handler();
    this.outage = crew.control().new Outage();
    this.parking = new Parking(crew);
    this.window = crew.settings().batchSize();
  }

  @Override
  public void run() {
    try {
      Optional<Backlog.Batch> batch = crew.backlog().take();
      while (batch.isPresent() && !crew.control().isStopping()) {
        work(batch.get().jobs().stream().map(this::keyed).toList());
        crew.backlog().finish(batch.get());
        batch = crew.backlog().take();
      }
    } catch (Control.StoppedInOutage e) {
      log.debug("Stopped during an outage. What is not acknowledged will come again.", e);
    }
  }

  /** Waits out an outage of whatever the key rule calls, such as a schema registry. */
  private Job keyed(Job job) {
    if (!job.awaitsKey()) {
      return job;
    }
    return outage.persist(
        () -> {
          Job again = new Job(job.delivery, crew.settings());
          if (again.awaitsKey()) {
            throw new UnavailableException("The key rule has to wait.", again.keyless);
          }
          return again;
        });
  }

  private void work(List<Job> jobs) {
    readHeldLanes(jobs);
    Set<String> notes = outage.persist(() -> crew.crashGuard().note(jobs));
    appliedFromSource = 0;
    pending.addAll(jobs);
    while (!pending.isEmpty() && !crew.control().isStopping()) {
      List<Job> run = nextRun();
      if (run.isEmpty()) {
        continue;
      }
      Job first = run.get(0);
      if (first.keyless != null) {
        fail(first, first.keyless);
      } else if (first.suspect) {
        handleSuspect(first, notes);
      } else {
        handle(run);
      }
    }
    outage.persist(parking::write);
    outage.persist(() -> crew.crashGuard().clear(notes, appliedFromSource));
    if (pending.isEmpty()) {
      outage.end();
    }
  }

  /** The queue is the only truth about held keys, so they survive a rebalance and a restart. */
  private void readHeldLanes(List<Job> jobs) {
    Set<String> lanes = new HashSet<>();
    for (Job job : jobs) {
      if (job.lane != null && job.retry() == null) {
        lanes.add(job.lane);
      }
    }
    heldLanes.clear();
    if (!lanes.isEmpty()) {
      NamedQueue queue = crew.settings().parked();
      heldLanes.addAll(outage.persist(() -> queue.store().occupiedLanes(queue.name(), lanes)));
    }
  }

  /** Returns the next jobs to run together, or one keyless or suspect job. */
  private List<Job> nextRun() {
    List<Job> run = new ArrayList<>();
    while (run.size() < window && !pending.isEmpty()) {
      Job job = pending.removeFirst();
      if (job.delivery.isRevoked()) {
        crew.intake().finished(List.of(job));
      } else if (isHeld(job)) {
        parking.hold(job);
      } else if (job.keyless == null && !job.suspect) {
        run.add(job);
      } else if (run.isEmpty()) {
        return List.of(job);
      } else {
        pending.addFirst(job);
        break;
      }
    }
    return run;
  }

  private boolean isHeld(Job job) {
    Job.Retry retry = job.retry();
    if (retry != null) {
      String lane = retry.entry().lane();
      return lane != null && retry.stalledLanes().contains(lane);
    }
    // A duplicate changes nothing, so it need not wait: a rerun would park its key's whole past.
    return job.lane != null
        && heldLanes.contains(job.lane)
        && (job.keyless != null || !outage.persist(() -> handler.isDone(job.key())));
  }

  private void handleSuspect(Job job, Set<String> notes) {
    CrashGuard guard = crew.crashGuard();
    Lock alone = guard.alone();
    alone.lock();
    try {
      long deaths = outage.persist(() -> guard.deathsOf(job));
      if (guard.isProvenDeadly(job, deaths)) {
        fail(job, new CrashGuard.KilledException(deaths));
        if (job.retry() == null) {
          guard.convict(job, notes);
          outage.persist(parking::write);
          return;
        }
      } else {
        handle(List.of(job));
      }
      // The next suspect may be the killer, and this one's fate must not be lost with the process.
      outage.persist(parking::write);
      outage.persist(() -> guard.acquit(job));
    } finally {
      alone.unlock();
    }
  }

  private void handle(List<Job> run) {
    try {
      settle(run, outcomesOf(run));
      window = Math.min(crew.settings().batchSize(), 2 * window);
      outage.end();
    } catch (BatchException e) {
      settle(run, e.settled());
      if (e.getCause() instanceof StopException stop) {
        throw stop;
      }
      Job failed = run.get(e.index());
      Optional<Throwable> down = outageBehind(failed, e.getCause());
      for (int i = run.size() - 1; i >= e.settled().size(); i--) {
        if (i != e.index() || down.isPresent()) {
          pending.addFirst(run.get(i));
        }
      }
      if (down.isPresent()) {
        outage.waitOut(down.get());
      } else {
        outage.end();
        window = Math.max(1, Math.max(e.index(), window / 4));
        crew.control().noteFailure();
        fail(failed, e.getCause());
      }
    } catch (UnavailableException | BusyException e) {
      for (int i = run.size() - 1; i >= 0; i--) {
        pending.addFirst(run.get(i));
      }
      outage.waitOut(e);
    } finally {
      // A handler may leave the flag set, which would fail every borrow of a connection after it.
      boolean unused = Thread.interrupted();
    }
  }

  private List<Outcome> outcomesOf(List<Job> run) {
    Lock together = crew.crashGuard().together();
    together.lock();
    try {
      return handler.handle(run, crew.settings());
    } finally {
      together.unlock();
    }
  }

  private Optional<Throwable> outageBehind(Job job, Throwable cause) {
    boolean unused = Thread.interrupted();
    if (Text.hasCause(cause, UnavailableException.class)) {
      return Optional.of(cause);
    }
    try {
      handler.probe(job.key());
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(e);
    }
  }

  private void settle(List<Job> jobs, List<Outcome> outcomes) {
    List<Job> fromSource = new ArrayList<>(outcomes.size());
    for (int i = 0; i < outcomes.size(); i++) {
      Job job = jobs.get(i);
      boolean applied = outcomes.get(i) == Outcome.APPLIED;
      crew.listeners()
          .tell(applied ? l -> l.onApplied(job.envelope) : l -> l.onDuplicate(job.envelope));
      Job.Retry retry = job.retry();
      if (retry != null) {
        parking.recover(retry.entry());
      } else {
        fromSource.add(job);
        appliedFromSource += applied ? 1 : 0;
      }
    }
    if (!outcomes.isEmpty()) {
      crew.control().noteSuccess();
    }
    crew.intake().finished(fromSource);
  }

  private void fail(Job job, Throwable cause) {
    log.debug("Key {} failed in \"{}\"", job.keyText(), crew.settings().name(), cause);
    crew.listeners().tell(listener -> listener.onFailed(job.envelope, cause));
    Standing standing = crew.settings().retry().after(job, cause);
    parking.park(job, standing);
    String lane = standing.lane();
    if (lane != null) {
      heldLanes.add(lane);
      Job.Retry retry = job.retry();
      if (retry != null) {
        retry.stalledLanes().add(lane);
      }
    }
  }
}
