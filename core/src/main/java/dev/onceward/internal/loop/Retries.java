package dev.onceward.internal.loop;

import dev.onceward.Processor;
import dev.onceward.internal.Text;
import dev.onceward.internal.queue.Bell;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds due messages from the parking queue to the workers, one take at a time. It has a thread of
 * its own, because a store that hangs must not keep the source's deliveries from being kept alive.
 */
final class Retries implements Runnable {
  private static final Logger log = LoggerFactory.getLogger(Processor.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final Crew crew;
  private final Bell bell;
  private volatile boolean workersEnded;

  Retries(Crew crew) {
    this.crew = crew;
    this.bell = crew.settings().parked().bell();
  }

  @Override
  public void run() {
    Control.Outage outage = crew.control().new Outage();
    while (!workersEnded) {
      long heard = bell.rings();
      try {
        if (!crew.taker().isEmpty()) {
          crew.taker().renewIfDue();
          outage.end();
        } else if (!crew.control().isStopping() && (outage.isOn() || !crew.control().isPaused())) {
          feed();
          outage.end();
        }
      } catch (RuntimeException e) {
        outage.waitOut(e);
      }
      bell.await(heard, POLL_INTERVAL);
    }
    try {
      crew.taker().releaseAll();
      // An Error that ended one of our threads is a death, and a message may have caused it.
      if (!outage.isOn() && !(crew.control().failure() instanceof Error)) {
        crew.crashGuard().end();
      }
    } catch (RuntimeException e) {
      log.warn("Taken messages will come back when their lease ends: {}", Text.describe(e));
    }
  }

  /** Gives back what the workers did not get to, and ends the thread. */
  void finish() {
    workersEnded = true;
    bell.ring();
  }

  private void feed() {
    Settings settings = crew.settings();
    Set<String> stalledLanes = ConcurrentHashMap.newKeySet();
    List<Job> jobs =
        crew
            .taker()
            .take(settings.workers() * settings.batchSize(), Settings.MAX_BYTES, settings.ordered())
            .stream()
            .map(entry -> new Job(new Job.Retry(entry, stalledLanes), settings))
            .toList();
    crew.backlog().add(jobs);
  }
}
