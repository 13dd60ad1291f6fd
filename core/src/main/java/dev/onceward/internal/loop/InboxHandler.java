package dev.onceward.internal.loop;

import dev.onceward.AtomicInbox;
import dev.onceward.Envelope;
import dev.onceward.Inbox;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.OncewardException;
import dev.onceward.Outcome;
import dev.onceward.Receipt;
import dev.onceward.internal.Joinable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Runs the user's handler through an inbox. */
public final class InboxHandler extends Handler {
  private final Inbox<?> inbox;
  private final Function<List<Job>, List<Outcome>> settle;

  private InboxHandler(Inbox<?> inbox, Function<List<Job>, List<Outcome>> settle) {
    this.inbox = Objects.requireNonNull(inbox, "inbox");
    this.settle = settle;
    Joinable.refuse(inbox, "a processor would acknowledge what is not durable");
  }

  public static <C> Handler each(Inbox<C> inbox, MessageEffect<C, Envelope> handler) {
    MessageEffect<C, Job> effect = contained(handler, job -> job.envelope);
    return new InboxHandler(inbox, jobs -> inbox.onceEach(jobs, Job::key, effect));
  }

  public static <C> Handler batch(AtomicInbox<C> inbox, MessageEffect<C, List<Envelope>> handler) {
    MessageEffect<C, List<Job>> effect =
        contained(handler, jobs -> jobs.stream().map(job -> job.envelope).toList());
    return new InboxHandler(inbox, jobs -> inbox.onceAll(jobs, Job::key, effect));
  }

  @Override
  List<Outcome> handle(List<Job> jobs) {
    return settle.apply(jobs);
  }

  @Override
  void probe(Key any) {
    inbox.lookup(any);
  }

  @Override
  boolean dropsDuplicates() {
    return true;
  }

  @Override
  Optional<Duration> retention() {
    return inbox.retention();
  }

  @Override
  boolean isDone(Key key) {
    return inbox.lookup(key).filter(receipt -> receipt.state() == Receipt.State.DONE).isPresent();
  }

  /** A message that overflows the stack or the heap is poison like any other. */
  private static <C, J, M> MessageEffect<C, J> contained(
      MessageEffect<C, M> handler, Function<J, M> unwrap) {
    Objects.requireNonNull(handler, "handler");
    return (context, jobs) -> {
      try {
        handler.run(context, unwrap.apply(jobs));
      } catch (Error e) {
        throw new OncewardException("The handler threw " + e.getClass().getName() + ".", e);
      }
    };
  }
}
