package dev.onceward;

import dev.onceward.internal.Text;
import dev.onceward.internal.loop.Handler;
import dev.onceward.internal.loop.InboxHandler;
import dev.onceward.internal.loop.Loop;
import dev.onceward.internal.loop.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The consumer loop: polls a source, takes keys, calls the inbox, and acknowledges.
 *
 * <p>A processor runs once, and is thread-safe. It closes its source, and nothing else.
 */
public final class Processor implements AutoCloseable {
  private final Loop loop;

  private Processor(Loop loop) {
    this.loop = loop;
  }

  /** Starts a processor that reads {@code source}. */
  public static Builder builder(String name, Source source) {
    return new Builder(name, source);
  }

  /**
   * Runs until the source ends or {@link #close} is called. If the source fails, it finishes what
   * was polled before, and throws.
   */
  public void run() {
    loop.start(false);
    loop.await();
  }

  /**
   * Stops polling, lets the handlers in flight finish, acknowledges them, and closes the source.
   */
  @Override
  public void close() {
    loop.close();
  }

  /**
   * Hears what becomes of each message. Its methods are called from several threads, and should be
   * quick. What they throw is logged and changes nothing.
   */
  public interface Listener {
    /** The message's effect is committed. */
    default void onApplied(Envelope message) {}

    /** The message's key had already taken effect. */
    default void onDuplicate(Envelope message) {}

    /** The message failed, and will not be tried again. */
    default void onDead(Envelope message, Throwable cause) {}

    /** An outage has paused the processor. */
    default void onPaused(Throwable cause) {}

    /** The outage is over. */
    default void onResumed() {}
  }

  /** Sets up a {@link Processor}. It needs a key rule and a handler. */
  public static final class Builder {
    private final String name;
    private final Source source;
    private final List<Listener> listeners = new ArrayList<>();
    private @Nullable KeyRule keyRule;
    private @Nullable Handler handler;

    private Builder(String name, Source source) {
      this.name = Text.requireName(name, "The processor's name");
      this.source = Objects.requireNonNull(source, "source");
    }

    /** Sets how a message's key is found. See {@link Keys}. */
    public Builder key(KeyRule rule) {
      this.keyRule = Objects.requireNonNull(rule, "rule");
      return this;
    }

    /** Handles the fresh messages one by one, through {@link Inbox#onceEach}. */
    public <C> Builder each(Inbox<C> inbox, MessageEffect<C, Envelope> handler) {
      return handler(InboxHandler.each(inbox, handler));
    }

    /** Handles the fresh messages as lists, through {@link AtomicInbox#onceAll}. */
    public <C> Builder batch(AtomicInbox<C> inbox, MessageEffect<C, List<Envelope>> handler) {
      return handler(InboxHandler.batch(inbox, handler));
    }

    /** Adds a listener. */
    public Builder listener(Listener listener) {
      listeners.add(Objects.requireNonNull(listener, "listener"));
      return this;
    }

    /** Returns the processor, not yet running. */
    public Processor build() {
      if (keyRule == null || handler == null) {
        throw new IllegalStateException("A processor needs key(...), and each(...) or batch(...).");
      }
      if (source.isDurable()) {
        throw new IllegalArgumentException("A failed message of a durable source would be lost.");
      }
      if (keyRule.usesPosition() && !source.hasPositions()) {
        throw new IllegalArgumentException(
            "This source cannot be keyed by position: its positions can repeat, and new messages"
                + " would be taken for duplicates. Use an id or a field of the message.");
      }
      return new Processor(
          new Loop(new Settings(name, keyRule, handler, false, 1, 500), source, listeners));
    }

    private Builder handler(Handler chosen) {
      if (handler != null) {
        throw new IllegalStateException("A processor has one handler, and it is already set.");
      }
      handler = chosen;
      return this;
    }
  }
}
