package dev.onceward.cli;

import dev.onceward.internal.Text;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Shows the library's warnings as plain lines. Drivers' logs are dropped: they quote URLs. */
final class Logging extends Handler {
  // The log manager holds loggers weakly, and would forget these settings.
  private static final Logger OURS = Logger.getLogger("dev.onceward");

  private final Terminal terminal;

  private Logging(Terminal terminal) {
    this.terminal = terminal;
  }

  static void sendTo(Terminal terminal) {
    LogManager.getLogManager().reset();
    Logger.getLogger("").setLevel(Level.OFF);
    OURS.setLevel(Level.WARNING);
    OURS.addHandler(new Logging(terminal));
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> terminal.note(Text.describe(e)));
  }

  @Override
  public void publish(LogRecord entry) {
    Throwable cause = entry.getThrown();
    terminal.note(entry.getMessage() + (cause == null ? "" : " " + Text.describe(cause)));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
