package dev.onceward.spring.internal;

import dev.onceward.BatchException;
import dev.onceward.Call;
import dev.onceward.Codec;
import dev.onceward.Effect;
import dev.onceward.Inbox;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.Outcome;
import dev.onceward.Receipt;
import dev.onceward.Reply;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The inbox of a processor whose handler is a listener. The listener has its own, so this one
 * records nothing. It only tells the processor whether the stores are up, and for how long a replay
 * is safe.
 */
record PassThrough(Stores stores) implements Inbox<Boolean> {
  @Override
  public <M> List<Outcome> onceEach(
      List<? extends M> messages, Function<? super M, Key> key, MessageEffect<Boolean, M> effect) {
    for (int i = 0; i < messages.size(); i++) {
      try {
        effect.run(true, messages.get(i));
      } catch (Exception e) {
        throw new BatchException(i, Collections.nCopies(i, Outcome.APPLIED), e);
      }
    }
    return Collections.nCopies(messages.size(), Outcome.APPLIED);
  }

  @Override
  public <E extends Exception> Outcome once(Key key, Effect<Boolean, E> effect) throws E {
    effect.run(true);
    return Outcome.APPLIED;
  }

  @Override
  public <R extends @Nullable Object, E extends Exception> Reply<R> call(
      Key key, Codec<R> codec, Call<Boolean, R, E> call) throws E {
    return new Reply<>(Outcome.APPLIED, call.run(true));
  }

  @Override
  public Optional<Receipt> lookup(Key key) {
    stores.probe();
    return Optional.empty();
  }

  @Override
  public boolean forget(Key key) {
    return false;
  }

  /** Which scope a listener reaches is not known, so the shortest counts. */
  @Override
  public Optional<Duration> retention() {
    return stores.inboxes().stream()
        .flatMap(inbox -> inbox.retention().stream())
        .min(Duration::compareTo);
  }

  @Override
  public void close() {}
}
