package dev.onceward.internal.loop;

import dev.onceward.Envelope;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.Outcome;
import dev.onceward.Source;
import dev.onceward.internal.offset.CheckpointStore;
import dev.onceward.internal.offset.Resumable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Runs the user's handler in the transaction that moves the checkpoints. */
public final class CheckpointHandler<C> extends Handler {
  private final CheckpointStore<C> store;
  private final MessageEffect<C, List<Envelope>> handler;

  public CheckpointHandler(CheckpointStore<C> store, MessageEffect<C, List<Envelope>> handler) {
    this.store = store;
    this.handler = Objects.requireNonNull(handler, "handler");
  }

  /** Has the source start each partition where the checkpoints say. */
  public void steer(Source source) {
    if (!(source instanceof Resumable resumable)) {
      throw new IllegalArgumentException(
          "Checkpoints need a KafkaSource. With any other, use an inbox.");
    }
    store.steer(resumable);
  }

  @Override
  List<Outcome> handle(List<Job> jobs, Settings settings) {
    return store.settle(jobs, Job::key, InboxHandler.onLists(handler, settings));
  }

  @Override
  void probe(Key any) {
    store.isDone(any);
  }

  @Override
  boolean dropsDuplicates() {
    return true;
  }

  @Override
  boolean isDone(Key key) {
    return store.isDone(key);
  }

  @Override
  Optional<Duration> retention() {
    return Optional.empty();
  }
}
