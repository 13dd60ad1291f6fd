package dev.onceward.internal.monitor;

import dev.onceward.Monitor;
import java.util.Map;
import java.util.Objects;

/** What every monitor is. Its methods may throw, so it is called only through {@link Hooks}. */
public interface Instruments extends Monitor {
  Instruments NONE = new Instruments() {};

  static Instruments of(Monitor monitor) {
    if (!(Objects.requireNonNull(monitor, "monitor") instanceof Instruments instruments)) {
      throw new IllegalArgumentException("The monitor must be one that Onceward made.");
    }
    return instruments;
  }

  default ScopeMeter scope(String name) {
    return ScopeMeter.NONE;
  }

  /** Is asked once for each processor that is built. */
  default ProcessorMeter processor(String name) {
    return ProcessorMeter.NONE;
  }

  /** Begins a send, and puts into {@code headers} what its messages are to carry. */
  default Span sending(String outbox, Map<String, String> headers) {
    return Span.NONE;
  }

  /** Begins a handler's run on this thread, inside the trace that {@code headers} name, if any. */
  default Span handling(String processor, Map<String, String> headers) {
    return Span.NONE;
  }
}
