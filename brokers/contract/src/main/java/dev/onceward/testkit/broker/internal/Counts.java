package dev.onceward.testkit.broker.internal;

import dev.onceward.Envelope;
import dev.onceward.Processor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What one processor has met. */
public final class Counts implements Processor.Listener {
  private final List<Envelope> applied = new CopyOnWriteArrayList<>();
  private final List<Envelope> duplicates = new CopyOnWriteArrayList<>();
  private final List<Throwable> pauses = new CopyOnWriteArrayList<>();

  @Override
  public void onApplied(Envelope message) {
    applied.add(message);
  }

  @Override
  public void onDuplicate(Envelope message) {
    duplicates.add(message);
  }

  @Override
  public void onPaused(Throwable cause) {
    pauses.add(cause);
  }

  public List<Envelope> applied() {
    return applied;
  }

  public List<Envelope> duplicates() {
    return duplicates;
  }

  public List<Throwable> pauses() {
    return pauses;
  }
}
