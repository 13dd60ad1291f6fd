package dev.onceward.testservers;

/** A private broker. It keeps its ports and its data over a restart, and ends with the JVM. */
public interface BrokerServer {
  /** Returns the host and the port that clients start from, as in {@code 127.0.0.1:9092}. */
  String address();

  /** Returns the process that stores the messages, to stop or to freeze. */
  ServerProcess process();

  /** Stops it if it still runs, starts it again, and blocks until it is ready. */
  default void restart() {
    process().restart();
  }
}
