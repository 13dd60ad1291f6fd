package dev.onceward.internal.loop;

import dev.onceward.BatchException;
import dev.onceward.Outcome;
import dev.onceward.UnavailableException;
import dev.onceward.internal.StopException;
import dev.onceward.internal.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Takes batches from the backlog, and runs them through the handler. */
final class Worker implements Runnable {
  private final Settings settings;
  private final Control control;
  private final Listeners listeners;
  private final Backlog backlog;
  private final Consumer<List<Job>> acknowledge;
  private final Control.Outage outage;

  Worker(
      Settings settings,
      Control control,
      Listeners listeners,
      Backlog backlog,
      Consumer<List<Job>> acknowledge) {
    this.settings = settings;
    this.control = control;
    this.listeners = listeners;
    this.backlog = backlog;
    this.acknowledge = acknowledge;
    this.outage = control.new Outage();
  }

  @Override
  public void run() {
    for (Optional<Backlog.Batch> batch = backlog.take();
        batch.isPresent();
        batch = backlog.take()) {
      List<Job> jobs = batch.get().jobs();
      for (int next = 0; next < jobs.size() && !control.isStopping(); ) {
        next += handle(jobs.subList(next, jobs.size()));
      }
      backlog.finish(batch.get());
    }
  }

  /** Returns how many of {@code jobs} are dealt with. */
  private int handle(List<Job> jobs) {
    Throwable keyless = jobs.get(0).keyless;
    if (keyless != null) {
      return report(jobs.get(0), keyless);
    }
    List<Job> keyed = jobs.stream().takeWhile(job -> job.keyless == null).toList();
    try {
      settle(keyed, settings.handler().handle(keyed));
      outage.end();
      return keyed.size();
    } catch (BatchException e) {
      settle(keyed, e.settled());
      if (e.getCause() instanceof StopException) {
        throw (StopException) e.getCause();
      }
      if (isOutage(keyed.get(e.index()), e.getCause())) {
        outage.waitOut(e.getCause());
        return e.index();
      }
      outage.end();
      return e.index() + report(keyed.get(e.index()), e.getCause());
    }
  }

  private boolean isOutage(Job job, Throwable cause) {
    try {
      settings.handler().probe(job.key());
      return Text.causes(cause).stream().anyMatch(UnavailableException.class::isInstance);
    } catch (RuntimeException e) {
      return true;
    }
  }

  private void settle(List<Job> jobs, List<Outcome> outcomes) {
    for (int i = 0; i < outcomes.size(); i++) {
      Job job = jobs.get(i);
      listeners.tell(
          outcomes.get(i) == Outcome.APPLIED
              ? listener -> listener.onApplied(job.envelope)
              : listener -> listener.onDuplicate(job.envelope));
    }
    acknowledge.accept(jobs.subList(0, outcomes.size()));
  }

  private int report(Job job, Throwable cause) {
    listeners.tell(listener -> listener.onDead(job.envelope, cause));
    acknowledge.accept(List.of(job));
    return 1;
  }
}
