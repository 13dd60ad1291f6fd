package dev.onceward;

/** A lock that is held. Any thread may use and close it. Do not implement this interface. */
public interface FencedLock extends AutoCloseable {
  /**
   * Returns the fencing token, which is higher than that of every earlier holder. Only a target
   * that checks it is safe from a holder that was frozen and has lost the lock unawares.
   */
  long token();

  /** Returns whether it is still held, as far as can be known. Once it has said no, it stays so. */
  boolean isHeld();

  /** Gives it up, unless it is already lost. If the store is down, the lock ends by itself. */
  @Override
  void close();
}
