package dev.onceward.testkit;

import java.util.List;

/** A schedule that changed the result. */
record Failure(Schedule schedule, Result expected, Result actual) {
  private static final int MAX_LINES = 40;

  AssertionError report(long seed) {
    StringBuilder text = new StringBuilder("This schedule changed the result (seed " + seed + "):");
    List<String> log = actual.log();
    for (int i = 0; i < Math.min(log.size(), MAX_LINES); i++) {
      text.append("\n  ").append(i + 1).append(". ").append(log.get(i));
    }
    text.append("\nExpected: ").append(expected.describe());
    text.append("\nBut was:  ").append(actual.describe());
    return new AssertionError(text.toString(), actual.unsettled());
  }
}
