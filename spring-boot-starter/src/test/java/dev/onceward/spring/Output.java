package dev.onceward.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** What the application logs, which goes to standard output. */
final class Output implements AutoCloseable {
  private final PrintStream original = System.out;
  private final ByteArrayOutputStream seen = new ByteArrayOutputStream();

  Output() {
    System.setOut(new PrintStream(seen, true, UTF_8));
  }

  String text() {
    return seen.toString(UTF_8);
  }

  @Override
  public void close() {
    System.setOut(original);
  }
}
