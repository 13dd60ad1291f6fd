package dev.onceward.testkit;

import dev.onceward.testkit.Schedule.Fault;
import dev.onceward.testkit.Schedule.Turn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Lists what to try: each single disturbance, the simplest first, and then random mixtures. */
final class Schedules {
  private static final List<Fault> FAULTS = List.of(Fault.values());

  private final Map<Integer, Integer> points;
  private final Schedule plain;
  private final Random random;
  private final List<Schedule> all = new ArrayList<>();

  /** Takes the number of places for a fault in each message's handling. */
  Schedules(Map<Integer, Integer> points, long seed) {
    this.points = points;
    this.plain = Schedule.plain(points.size());
    this.random = new Random(seed);
  }

  List<Schedule> all(int randomOnes) {
    for (Turn turn : plain.turns()) {
      all.add(plain.with(list -> list.add(turn.message() + 1, turn)));
      all.add(plain.with(list -> list.add(turn)));
    }
    for (Turn turn : plain.turns().subList(1, points.size())) {
      all.add(plain.with(list -> Collections.swap(list, turn.message() - 1, turn.message())));
    }
    all.add(plain.with(Collections::reverse));
    for (Fault fault : List.of(Fault.CRASH, Fault.ERROR, Fault.OVERLAP, Fault.OVERLAP_THEN_CRASH)) {
      for (int message = 0; message < points.size(); message++) {
        for (int point = 0; point < pointsOf(message); point++) {
          addSingle(new Turn(message, fault, point));
        }
      }
    }
    for (int i = 0; i < randomOnes; i++) {
      all.add(mixture());
    }
    return all.stream().distinct().toList();
  }

  private void addSingle(Turn turn) {
    int at = turn.message();
    Schedule faulty = plain.with(list -> list.set(at, turn));
    if (turn.fault() == Fault.CRASH || turn.fault() == Fault.ERROR) {
      all.add(faulty);
      return;
    }
    all.add(faulty.with(list -> list.add(at + 1, Turn.of(at))));
    if (turn.fault() == Fault.OVERLAP && at + 1 < points.size()) {
      all.add(faulty);
    }
  }

  private Schedule mixture() {
    List<Turn> turns = new ArrayList<>();
    for (int message = 0; message < points.size(); message++) {
      for (int copies = 1 + random.nextInt(3); copies > 0; copies--) {
        Fault fault = FAULTS.get(random.nextInt(FAULTS.size()));
        turns.add(new Turn(message, fault, random.nextInt(Math.max(1, pointsOf(message)))));
      }
    }
    Collections.shuffle(turns, random);
    return new Schedule(turns);
  }

  private int pointsOf(int message) {
    return points.getOrDefault(message, 0);
  }
}
