package dev.onceward.internal.ops;

import java.util.List;
import java.util.stream.Stream;

/** Where a store keeps its audit trail. What it wrote is durable when it returns. */
public interface AuditLog {
  /** Sorts after every id. */
  String END = "~";

  void write(Deed part);

  /** Notes how many letters or keys the action of these parts has reached. */
  void settle(List<String> ids, long changed);

  /** Returns the parts whose ids are below {@code beforeId}, newest first. */
  List<Deed> page(String beforeId, int limit);

  /** Returns all parts, newest first. It reads as it goes. */
  default Stream<Deed> stream() {
    return before(END);
  }

  default Stream<Deed> before(String id) {
    return Stream.iterate(
            page(id, 50), some -> !some.isEmpty(), some -> page(some.get(some.size() - 1).id(), 50))
        .flatMap(List::stream);
  }
}
