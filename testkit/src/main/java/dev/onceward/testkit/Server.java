package dev.onceward.testkit;

/** A server that a contract may disturb. It keeps its ports and its data over a restart. */
public interface Server {
  /** Returns the host and the port that clients start from, as in {@code 127.0.0.1:9092}. */
  String address();

  /** Makes it stop answering while its connections stay open, as SIGSTOP does. */
  void freeze();

  /** Ends a freeze. */
  void resume();

  /** Stops it, and blocks until it has ended. */
  void stop();

  /** Stops it if it still runs, starts it again, and blocks until it is ready. */
  void restart();
}
