package dev.onceward.jdbc;

import static dev.onceward.Outcome.APPLIED;
import static dev.onceward.Outcome.DUPLICATE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onceward.BatchException;
import dev.onceward.ConflictException;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.Outcome;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class BatchTest extends Contract {
  private final IOException poison = new IOException("poison");

  @Test
  void duplicatesAreSkippedAndTheRestRunInTheirOrder() throws SQLException {
    inbox.once(Key.of("b"), Effects.writing("b"));
    List<String> ran = new ArrayList<>();
    assertThat(inbox.onceEach(List.of("z", "b", "a", "z"), Key::of, (c, id) -> ran.add(id)))
        .containsExactly(APPLIED, DUPLICATE, APPLIED, DUPLICATE);
    assertThat(ran).containsExactly("z", "a");

    List<List<String>> calls = new ArrayList<>();
    MessageEffect<Connection, List<String>> noting = (c, fresh) -> calls.add(List.copyOf(fresh));
    assertThat(inbox.onceAll(List.of("y", "a", "c", "y"), Key::of, noting))
        .containsExactly(APPLIED, DUPLICATE, APPLIED, DUPLICATE);
    assertThat(inbox.onceAll(List.of("y", "a"), Key::of, noting)).containsOnly(DUPLICATE);
    assertThat(inbox.onceAll(List.<String>of(), Key::of, noting)).isEmpty();
    assertThat(calls).containsExactly(List.of("y", "c"));
  }

  @Test
  void poisonMessageSettlesThoseBeforeItAndLeavesTheRestUntouched() {
    List<String> batch = List.of("a", "a", "b", "poison", "c", "b");
    BatchException failure =
        batchFailure(
            () ->
                inbox.onceEach(
                    batch,
                    Key::of,
                    (connection, id) -> {
                      Effects.write(connection, id);
                      if (id.equals("poison")) {
                        Effects.execute(connection, "INSERT INTO accounts VALUES (1, 0)");
                      }
                    }));
    assertThat(failure.index()).isEqualTo(3);
    assertThat(failure.settled()).containsExactly(APPLIED, DUPLICATE, APPLIED);
    assertThat(failure.getCause()).isInstanceOf(SQLException.class);
    assertThat(effects()).containsExactlyInAnyOrder("a", "b");

    assertThat(inbox.onceEach(batch, Key::of, Effects::write))
        .containsExactly(DUPLICATE, DUPLICATE, DUPLICATE, APPLIED, APPLIED, DUPLICATE);
    assertThat(effects()).containsExactlyInAnyOrder("a", "b", "poison", "c");
  }

  @Test
  void onceAllFindsTheFirstPoisonMessageByHalving() {
    List<String> batch = Effects.ids("m", 256);
    AtomicInteger calls = new AtomicInteger();
    BatchException failure =
        batchFailure(
            () ->
                inbox.onceAll(
                    batch,
                    Key::of,
                    (connection, fresh) -> {
                      calls.incrementAndGet();
                      Effects.writeAll(connection, fresh);
                      if (fresh.contains("m171") || fresh.contains("m200")) {
                        throw poison;
                      }
                    }));
    assertThat(failure.index()).isEqualTo(171);
    assertThat(failure.settled()).hasSize(171).containsOnly(APPLIED);
    assertThat(failure.getCause()).isSameAs(poison);
    assertThat(effects()).containsExactlyInAnyOrderElementsOf(batch.subList(0, 171));
    assertThat(calls).hasValueLessThanOrEqualTo(2 * 8 + 1);
  }

  @Test
  void onceAllAppliesInHalvesWhatFailsOnlyAsAWhole() {
    List<String> batch = Effects.ids("m", 9);
    List<Outcome> outcomes =
        inbox.onceAll(
            batch,
            Key::of,
            (connection, fresh) -> {
              Effects.writeAll(connection, fresh);
              if (fresh.size() > 2) {
                throw poison;
              }
            });
    assertThat(outcomes).hasSize(9).containsOnly(APPLIED);
    assertThat(effects()).containsExactlyInAnyOrderElementsOf(batch);
  }

  @Test
  void messageWithoutAKeyStopsTheBatchThere() {
    BatchException failure =
        batchFailure(() -> inbox.onceEach(List.of("a", " ", "b"), Key::of, Effects::write));
    assertThat(failure.index()).isEqualTo(1);
    assertThat(failure.settled()).containsExactly(APPLIED);
    assertThat(failure.getCause()).isInstanceOf(IllegalArgumentException.class);
    assertThat(batchFailure(() -> inbox.onceEach(List.of("c"), id -> null, Effects::write)).index())
        .isZero();
    assertThat(effects()).containsExactly("a");
  }

  @Test
  void errorInABatchStoresNothingThatIsNotReported() throws SQLException {
    Error error = new StackOverflowError();
    assertThatThrownBy(
            () ->
                inbox.onceEach(
                    List.of("pay-42"),
                    Key::of,
                    (connection, id) -> {
                      Effects.write(connection, id);
                      throw error;
                    }))
        .isSameAs(error);
    assertNothingStored();
  }

  @Test
  void twinsInOneBatchWithDifferentFingerprintsConflict() {
    Function<String, Key> key =
        id -> Key.of(id.substring(0, 1)).withFingerprint(id.getBytes(UTF_8));
    BatchException failure =
        batchFailure(() -> inbox.onceEach(List.of("a1", "a1", "a2", "b1"), key, Effects::write));
    assertThat(failure.settled()).containsExactly(APPLIED, DUPLICATE);
    assertThat(failure.getCause()).isInstanceOf(ConflictException.class);
    assertThat(effects()).containsExactly("a1");
  }

  @Test
  void batchIsClaimedInAtMostTwoStatements() {
    List<String> log = new ArrayList<>();
    JdbcInbox watched = inboxOn(Spy.logging(pool, log));
    List<Integer> totals = new ArrayList<>();
    // Each batch holds the one before it, so duplicates are among its keys.
    for (int size : new int[] {10, 20, target == Target.SHARDED ? 100 : 1_000}) {
      log.clear();
      watched.onceEach(Effects.ids("m", size), Key::of, (c, id) -> {});
      assertThat(log).filteredOn(sql -> sql.contains("onceward_inbox")).hasSizeBetween(1, 2);
      totals.add(log.size());
    }
    assertThat(totals.get(2)).isEqualTo(totals.get(1));
  }

  @Test
  void batchOfTwelveThousandKeysExceedsNoLimitOfTheDriver() {
    List<String> batch = Effects.ids("m", 12_000);
    Function<String, Key> key = id -> Key.of(id).withFingerprint(id.getBytes(UTF_8));
    inbox.onceAll(batch.subList(5_000, 7_000), key, Effects::writeAll);
    List<Outcome> outcomes = inbox.onceAll(batch, key, Effects::writeAll);
    assertThat(outcomes.subList(5_000, 7_000)).containsOnly(DUPLICATE);
    assertThat(Collections.frequency(outcomes, APPLIED)).isEqualTo(10_000);
    assertThat(db.queryLong("SELECT COUNT(DISTINCT id) FROM effects")).isEqualTo(12_000);
    assertThat(db.queryLong("SELECT COUNT(*) FROM effects")).isEqualTo(12_000);
  }
}
