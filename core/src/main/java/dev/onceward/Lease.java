package dev.onceward;

/** An effect's hold on its key. It is thread-safe. Do not implement this interface. */
public interface Lease {
  /**
   * Returns the fencing token, which is higher than that of every earlier claim of this key. A
   * target that refuses a lower token than it has seen is safe from an owner that was frozen.
   */
  long token();

  /** Returns the key, which is the same in every run. Pass it on as an idempotency key. */
  Key key();

  /**
   * Returns whether no other owner can have the key now, without asking the store. Once it has said
   * no, the key is not recorded and the call throws, so the effect may simply return.
   */
  boolean isHeld();
}
