package dev.onceward.cli;

import dev.onceward.Envelope;
import dev.onceward.Processor;
import dev.onceward.internal.Origin;
import dev.onceward.internal.Text;
import java.util.concurrent.atomic.LongAdder;

/** Counts what became of each message, and reports those that failed. */
final class Tally implements Processor.Listener {
  private final Terminal terminal;
  private final Progress progress;
  private final LongAdder applied = new LongAdder();
  private final LongAdder duplicates = new LongAdder();
  private final LongAdder dead = new LongAdder();

  Tally(Terminal terminal, Progress progress) {
    this.terminal = terminal;
    this.progress = progress;
  }

  @Override
  public void onApplied(Envelope message) {
    applied.increment();
    progress.passed(message);
  }

  @Override
  public void onDuplicate(Envelope message) {
    duplicates.increment();
    progress.passed(message);
  }

  @Override
  public void onDead(Envelope message, Throwable cause) {
    dead.increment();
    progress.passed(message);
    String origin = Origin.of(message);
    String why = Text.describe(cause);
    terminal.note(why.contains(origin) ? why : origin + " failed: " + why);
  }

  // The library logs the pause itself, as a warning.
  @Override
  public void onResumed() {
    terminal.note("Resumed.");
  }

  boolean allSettled() {
    return dead.sum() == 0;
  }

  String json() {
    return new JsonLine()
        .with("received", received())
        .with("applied", applied.sum())
        .with("duplicates", duplicates.sum())
        .with("parked", 0)
        .with("dead", dead.sum())
        .toString();
  }

  String sentence() {
    return "%s received, %s applied, %s duplicate%s, %s dead"
        .formatted(received(), applied, duplicates, duplicates.sum() == 1 ? "" : "s", dead);
  }

  private long received() {
    return applied.sum() + duplicates.sum() + dead.sum();
  }
}
