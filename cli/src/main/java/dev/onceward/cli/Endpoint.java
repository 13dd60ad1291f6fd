package dev.onceward.cli;

import dev.onceward.OncewardException;
import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.internal.Text;
import java.io.IOException;
import java.nio.file.Path;

/** What a SOURCE or SINK argument names. */
interface Endpoint {
  /** Reads the argument, and opens nothing. */
  static Endpoint parse(String text, Terminal terminal) {
    if (text.startsWith(QueueEndpoint.PREFIX)) {
      return new QueueEndpoint(
          Text.requireName(text.substring(QueueEndpoint.PREFIX.length()), "The name after queue:"));
    }
    if (text.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+://.*")) {
      throw new OncewardException(
          "Onceward knows no %s:// address. Give a file, - or queue:NAME."
              .formatted(text.substring(0, text.indexOf(':'))));
    }
    return new FileEndpoint(text.equals("-") ? null : Path.of(text), terminal);
  }

  /** Returns a source that is not yet open. */
  Source source(Store store);

  /** Returns a sink that is ready. */
  Sink sink(Store store) throws IOException;

  /** Refuses a sink that would feed this source. */
  default void requireOtherThan(Endpoint sink) throws IOException {
    if (equals(sink)) {
      throw new OncewardException("--to names the source itself. Choose another sink.");
    }
  }
}
