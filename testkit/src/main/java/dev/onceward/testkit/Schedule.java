package dev.onceward.testkit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The order of deliveries, and what befalls each. Redeliveries after a failure are implied. */
record Schedule(List<Schedule.Turn> turns) {
  enum Fault {
    NONE,
    /** The process dies, and none of its later calls reaches anything. */
    CRASH,
    /** The call fails, and the handler goes on. */
    ERROR,
    /** The handler stands still while the next turn runs. */
    OVERLAP,
    /** As {@link #OVERLAP}, and then as {@link #CRASH}. */
    OVERLAP_THEN_CRASH
  }

  /**
   * One delivery.
   *
   * @param point where the fault strikes: 0 is before the first step, 1 is after it, and so on
   */
  record Turn(int message, Fault fault, int point) {
    static Turn of(int message) {
      return new Turn(message, Fault.NONE, 0);
    }
  }

  static Schedule plain(int messages) {
    return new Schedule(IntStream.range(0, messages).mapToObj(Turn::of).toList());
  }

  /** Returns the same messages, once each, in order and without faults. */
  Schedule undisturbed() {
    return new Schedule(
        turns.stream().map(Turn::message).distinct().sorted().map(Turn::of).toList());
  }

  Schedule with(Consumer<List<Turn>> change) {
    List<Turn> changed = new ArrayList<>(turns);
    change.accept(changed);
    return new Schedule(List.copyOf(changed));
  }

  /** Returns the schedules with one message, one delivery, one fault or one inversion less. */
  List<Schedule> smaller() {
    List<Schedule> all = new ArrayList<>();
    for (Turn gone : undisturbed().turns) {
      all.add(with(list -> list.removeIf(turn -> turn.message == gone.message)));
    }
    IntStream.range(0, turns.size()).forEach(i -> all.add(with(list -> list.remove(i))));
    for (int i = 0; i < turns.size(); i++) {
      int at = i;
      Turn turn = turns.get(i);
      if (turn.fault != Fault.NONE) {
        all.add(with(list -> list.set(at, Turn.of(turn.message))));
      }
      if (turn.fault == Fault.OVERLAP_THEN_CRASH) {
        all.add(with(list -> list.set(at, new Turn(turn.message, Fault.CRASH, turn.point))));
      }
      if (i > 0 && turns.get(i - 1).message > turn.message) {
        all.add(with(list -> Collections.swap(list, at - 1, at)));
      }
    }
    return all.stream().filter(schedule -> !schedule.turns.isEmpty()).distinct().toList();
  }
}
