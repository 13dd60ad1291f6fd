package dev.onceward.internal.loop;

import dev.onceward.Processor;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the user's listeners, none of which can disturb the loop. */
final class Listeners {
  private static final Logger log = LoggerFactory.getLogger(Processor.class);

  private final List<Processor.Listener> listeners;

  Listeners(List<Processor.Listener> listeners) {
    this.listeners = List.copyOf(listeners);
  }

  void tell(Consumer<Processor.Listener> event) {
    for (Processor.Listener listener : listeners) {
      try {
        event.accept(listener);
      } catch (Exception | Error e) {
        log.warn("A listener threw", e);
      }
    }
  }
}
