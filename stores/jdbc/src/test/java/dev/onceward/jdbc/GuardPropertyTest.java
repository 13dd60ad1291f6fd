package dev.onceward.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.Codec;
import dev.onceward.Key;
import dev.onceward.testkit.internal.Threads;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each guard ends in one state, however its messages are repeated, shuffled and raced. */
class GuardPropertyTest extends GuardFixture {
  private static final int SEEDS = 4;

  @Test
  void uniqueInsertKeepsEachRowOnce() throws Exception {
    forEachSchedule(
        random ->
            IntStream.range(0, 12)
                .<Write<Verdict>>mapToObj(
                    n ->
                        c ->
                            Verdict.valueOf(
                                PAYMENTS.insert(c, Map.of("id", "p" + n, "receipt", n)).name()))
                .toList(),
        applied -> {
          assertThat(applied).isEqualTo(12);
          assertThat(db.queryLong("SELECT SUM(receipt) FROM payments")).isEqualTo(66);
        });
  }

  @Test
  void nextVersionAppliesEveryChangeOnceAndHigherEndsAtTheLast() throws Exception {
    forEachSchedule(
        random ->
            IntStream.rangeClosed(1, 6)
                .<Write<Verdict>>mapToObj(n -> c -> VERSIONS.next(c, 1, n, Map.of("note", "v" + n)))
                .toList(),
        applied -> {
          assertThat(applied).isEqualTo(6);
          assertThat(column("note")).startsWith("v6");
        });
    forEachSchedule(
        random ->
            IntStream.rangeClosed(1, 6)
                .<Write<Verdict>>mapToObj(
                    n -> c -> VERSIONS.higher(c, 1, 10L * n, Map.of("note", "v" + n)))
                .toList(),
        applied -> assertThat(column("note")).startsWith("v6"));
  }

  @Test
  void stateMachineTakesEveryStepOfAPathOnce() throws Exception {
    forEachSchedule(
        random ->
            Stream.of("1 PAID", "1 SHIPPED", "1 COMPLETED", "2 PAID", "2 SHIPPED", "2 CANCELLED")
                .<Write<Verdict>>map(
                    step -> c -> STATES.move(c, step.charAt(0) - '0', step.substring(2)))
                .toList(),
        applied -> {
          assertThat(applied).isEqualTo(6);
          assertThat(column("status")).containsExactly("COMPLETED", "CANCELLED");
        });
  }

  @Test
  void ledgerAddsEachEntryOnceAndNeverFallsBelowItsFloor() throws Exception {
    forEachSchedule(
        random -> {
          db.execute(
              "UPDATE totals SET total = 5 WHERE id = 'b'",
              "INSERT INTO entries VALUES ('start', 'b', 5, 0)");
          return IntStream.range(0, 16)
              .<Write<Verdict>>mapToObj(
                  n ->
                      c ->
                          n < 8
                              ? LEDGER.post(c, "e" + n, "a", n)
                              : LEDGER.post(c, "e" + n, "b", -1))
              .toList();
        },
        applied -> {
          assertThat(applied).isEqualTo(8 + 5);
          assertThat(totals()).containsExactly("28", "0");
        });
  }

  @Test
  void toggleCountsEachUsersLastWord() throws Exception {
    int[] likes = new int[1];
    forEachSchedule(
        random -> {
          List<Write<Verdict>> toggles = new ArrayList<>();
          likes[0] = 0;
          for (String user : List.of("u", "v", "w", "x")) {
            int count = 1 + random.nextInt(4);
            likes[0] += count % 2;
            IntStream.rangeClosed(1, count)
                .forEach(n -> toggles.add(c -> LEDGER.toggle(c, user, "a", n, n % 2 == 1)));
          }
          return toggles;
        },
        applied -> assertThat(totals()).containsExactly("" + likes[0], "0"));
  }

  /**
   * Delivers each write up to three times to three threads, with and without an inbox's
   * transaction.
   */
  private void forEachSchedule(Function<Random, List<Write<Verdict>>> writes, IntConsumer check)
      throws Exception {
    try (JdbcInbox inbox = JdbcInbox.builder(pool, "guards").build()) {
      for (int seed = 0; seed < SEEDS; seed++) {
        empty();
        Random random = new Random(seed);
        List<Write<Verdict>> copies = new ArrayList<>();
        writes
            .apply(random)
            .forEach(write -> copies.addAll(Collections.nCopies(1 + random.nextInt(3), write)));
        Collections.shuffle(copies, random);
        Queue<Write<Verdict>> due = new ConcurrentLinkedQueue<>(copies);
        JdbcInbox around = seed % 2 == 0 ? null : inbox;
        check.accept(
            Threads.race(3, thread -> () -> drain(due, around)).stream().mapToInt(n -> n).sum());
        assertThat(write(LEDGER::mismatches)).isEmpty();
      }
    }
  }

  private int drain(Queue<Write<Verdict>> due, JdbcInbox inbox) throws SQLException {
    int applied = 0;
    for (Write<Verdict> next = due.poll(); next != null; next = due.poll()) {
      Write<Verdict> write = next;
      // Each copy has a key of its own, so that only the guard can tell them apart.
      Verdict verdict =
          inbox == null
              ? write(write)
              : Verdict.valueOf(
                  inbox
                      .call(Key.of(UUID.randomUUID()), Codec.string(), c -> write.on(c).name())
                      .value());
      applied += verdict == Verdict.APPLIED ? 1 : 0;
      if (verdict == Verdict.TOO_EARLY) {
        due.add(write);
      }
    }
    return applied;
  }
}
