package dev.onceward.cli;

import dev.onceward.Envelope;
import dev.onceward.Processor;
import java.util.concurrent.atomic.LongAdder;

/** Counts the messages that a processor has received and settled. */
final class Tally implements Processor.Listener {
  final LongAdder received = new LongAdder();
  final LongAdder applied = new LongAdder();
  final LongAdder duplicates = new LongAdder();

  @Override
  public void onApplied(Envelope message) {
    applied.increment();
  }

  @Override
  public void onDuplicate(Envelope message) {
    duplicates.increment();
  }
}
