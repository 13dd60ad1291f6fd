package dev.onceward;

/** How a message was settled. Acknowledge it in either case. */
public enum Outcome {
  /** The effect ran now. */
  APPLIED,
  /** The key had already taken effect. */
  DUPLICATE
}
