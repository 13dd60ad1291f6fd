package dev.onceward.torture;

import java.util.List;
import java.util.stream.Stream;

/** One round: a broker, a store, and how much they go through. */
record Plan(Broker broker, Store store, int messages, int faults, boolean smallDisk) {
  private static final int MAX_MESSAGES = 5_000_000;

  Plan {
    if (messages < 1 || messages > MAX_MESSAGES || faults < 0) {
      throw new IllegalArgumentException(
          "A round has 1 to 5,000,000 messages, and no fewer than 0 faults.");
    }
    if (smallDisk && (store.isRedis() || store == Store.H2)) {
      throw new IllegalArgumentException("--small-disk needs a durable SQL store.");
    }
  }

  /** Redis has only leases, and only Kafka has offsets. */
  List<Subject> subjects() {
    return Stream.of(Subject.values())
        .filter(
            subject ->
                subject.isControl() || subject == Subject.ONCEWARD_LEASED || !store.isRedis())
        .filter(
            subject ->
                subject != Subject.ONCEWARD_CHECKPOINT
                    || broker == Broker.KAFKA
                    || broker == Broker.KAFKA_CLUSTER)
        .toList();
  }

  @Override
  public String toString() {
    return "%s and %s%s: %s messages, %s faults"
        .formatted(
            Torture.nameOf(broker),
            Torture.nameOf(store),
            smallDisk ? " on a small disk" : "",
            messages,
            faults);
  }
}
