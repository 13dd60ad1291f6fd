package dev.onceward.internal.loop;

import dev.onceward.BusyException;
import dev.onceward.ConflictException;
import dev.onceward.InDoubtException;
import dev.onceward.TooEarlyException;
import dev.onceward.internal.Backoff;
import dev.onceward.internal.Text;
import dev.onceward.internal.queue.Standing;
import java.time.Duration;

/** Decides what a failure costs a message, and when it is tried again. */
public record RetryPolicy(int maxAttempts, Backoff backoff, Duration maxWaitingAge) {
  Standing after(Job job, Throwable cause) {
    String error = Text.describe(cause);
    int spent = job.attemptsSpent();
    if (job.keyless != null
        || Text.hasCause(cause, ConflictException.class)
        || Text.hasCause(cause, InDoubtException.class)
        || cause instanceof CrashGuard.KilledException) {
      return new Standing(job.lane, job.keyText(), error, spent + 1, null);
    }
    boolean tooEarly = Text.hasCause(cause, TooEarlyException.class);
    if (tooEarly || Text.hasCause(cause, BusyException.class)) {
      // Its predecessor may be behind it, so a too-early message leaves its lane, even when dead.
      Duration dueIn = job.age().compareTo(maxWaitingAge) < 0 ? delayAtAge(job.age()) : null;
      return new Standing(tooEarly ? null : job.lane, job.keyText(), error, spent, dueIn);
    }
    Duration dueIn = spent + 1 < maxAttempts ? backoff.after(spent + 1) : null;
    return new Standing(job.lane, job.keyText(), error, spent + 1, dueIn);
  }

  /** With no attempts to count, the age tells how often the delay has doubled. */
  private Duration delayAtAge(Duration age) {
    long firstDelays = age.dividedBy(backoff.first());
    return backoff.after(Long.SIZE - Long.numberOfLeadingZeros(firstDelays + 1));
  }
}
