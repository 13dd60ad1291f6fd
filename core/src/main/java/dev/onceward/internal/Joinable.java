package dev.onceward.internal;

/** An inbox that may work inside its caller's transaction, where returning settles nothing. */
public interface Joinable {
  boolean isJoined();
}
