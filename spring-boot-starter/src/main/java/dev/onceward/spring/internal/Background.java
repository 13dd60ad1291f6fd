package dev.onceward.spring.internal;

import dev.onceward.Processor;
import dev.onceward.Sink;
import dev.onceward.jdbc.JdbcOutbox;
import dev.onceward.spring.Outbox;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.SmartLifecycle;

/** Runs the outbox's relay and the listeners' retries while the context does. */
final class Background implements SmartLifecycle {
  /** The listener containers of one broker. */
  interface Listeners {
    /** Gives each its error handling, and returns the processors that retry what it parks. */
    List<ParkingLot> protect();
  }

  private static final Logger log = LoggerFactory.getLogger(Outbox.class);

  private final BeanFactory beans;
  private final Stores stores;
  private final List<Processor> running = new CopyOnWriteArrayList<>();
  private final Map<String, String> troubles = new ConcurrentHashMap<>();
  private @Nullable List<ParkingLot> lots;
  private volatile boolean started;

  Background(BeanFactory beans, Stores stores) {
    this.beans = beans;
    this.stores = stores;
  }

  /** Before the listener containers start, and after they have stopped. */
  @Override
  public int getPhase() {
    return DEFAULT_PHASE - 10_000;
  }

  @Override
  public void start() {
    if (lots == null) {
      lots =
          stores.properties().parking()
              ? beans.getBeanProvider(Listeners.class).stream()
                  .flatMap(each -> each.protect().stream())
                  .toList()
              : List.of();
    }
    troubles.clear();
    lots.forEach(lot -> run(lot.name(), lot.retries()));
    // A lazy bean may ask for the outbox only later, so a sink is reason enough.
    if (stores.wantsOutbox()
        || (beans.getBeanProvider(Sink.class).getIfUnique() != null
            && beans.getBeanProvider(DataSource.class).stream().findAny().isPresent())) {
      startRelay();
    }
    started = true;
  }

  @Override
  public void stop() {
    running.forEach(Processor::close);
    running.clear();
    started = false;
  }

  @Override
  public boolean isRunning() {
    return started;
  }

  /** Returns the processors that are paused or have stopped, each with its state. */
  Map<String, String> troubles() {
    return new TreeMap<>(troubles);
  }

  private void startRelay() {
    JdbcOutbox outbox =
        stores.outbox(); // Now, since inside a transaction it would need a second connection.
    String name = stores.properties().outbox();
    // Several sinks without a primary one fail here: a guess would send messages to the wrong
    // place.
    Sink sink = beans.getBeanProvider(Sink.class).getIfAvailable();
    if (sink == null) {
      log.warn(
          "There is no Sink bean, so the messages of the outbox \"{}\" wait for a relay elsewhere.",
          name);
    } else {
      run(name + ".relay", outbox.relay(sink));
    }
  }

  private void run(String name, Processor.Builder processor) {
    Duration backoff = OncewardProperties.duration(stores.properties().backoff());
    Processor.Listener watch =
        new Processor.Listener() {
          @Override
          public void onPaused(Throwable cause) {
            troubles.put(name, "paused");
          }

          @Override
          public void onResumed() {
            troubles.remove(name);
          }

          @Override
          public void onStopped(Throwable cause) {
            troubles.put(name, "stopped");
          }
        };
    running.add(
        processor
            .maxAttempts(stores.properties().maxAttempts())
            .backoff(backoff, backoff.multipliedBy(600))
            .monitor(stores.monitor())
            .listener(watch)
            .build()
            .start());
  }
}
