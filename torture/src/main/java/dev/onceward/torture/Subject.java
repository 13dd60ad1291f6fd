package dev.onceward.torture;

/** The ways to consume. All get the same messages, and run in the same processes. */
enum Subject {
  ONCEWARD_ATOMIC,
  ONCEWARD_LEASED,
  ONCEWARD_CHECKPOINT,
  NO_DEDUP,
  SETNX_FIRST,
  CHECK_THEN_INSERT;

  boolean isControl() {
    return !name().startsWith("ONCEWARD");
  }

  @Override
  public String toString() {
    return Torture.nameOf(this);
  }
}
