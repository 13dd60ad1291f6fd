package dev.onceward.jdbc;

import static dev.onceward.Outcome.APPLIED;
import static dev.onceward.Outcome.DUPLICATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.onceward.AtomicInbox;
import dev.onceward.BatchException;
import dev.onceward.ConflictException;
import dev.onceward.DurableQueue;
import dev.onceward.HotWindow;
import dev.onceward.Key;
import dev.onceward.LeaseStore;
import dev.onceward.LeasedInbox;
import dev.onceward.Processor;
import dev.onceward.testservers.Engine;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HotWindowTest {
  private static final Key KEY = Key.of("k");

  private final dev.onceward.testservers.Database db = Engine.SQLITE.newDatabase();
  private final DataSource pool = db.pool(2);
  private final JdbcInbox cold = JdbcInbox.builder(pool, "s").build();
  private final AtomicInbox<Connection> hot = HotWindow.of(100).around(cold);

  @AfterEach
  void close() {
    hot.close();
    db.close();
  }

  @Test
  void answersFromMemoryUntilItsOwnForgetOrItsLifetime() {
    hot.once(KEY, c -> {});
    cold.forget(KEY);
    assertThat(hot.once(KEY, c -> {}))
        .as("another instance's forget is unseen")
        .isEqualTo(DUPLICATE);
    assertThat(hot.lookup(KEY)).isEmpty();
    hot.forget(KEY);
    AtomicInbox<Connection> brief = HotWindow.of(100, Duration.ofMillis(50)).around(cold);
    assertThat(hot.once(KEY, c -> {})).isEqualTo(APPLIED);
    brief.once(KEY, c -> {});
    cold.forget(KEY);
    await().until(() -> brief.once(KEY, c -> {}) == APPLIED);
  }

  @Test
  void learnsNothingFromARollback() throws SQLException {
    assertThatThrownBy(
            () ->
                hot.once(
                    KEY,
                    c -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThat(hot.once(KEY, c -> {})).isEqualTo(APPLIED);
    try (Connection own = pool.getConnection()) {
      assertThatThrownBy(() -> HotWindow.of(1).around(cold.in(own))).hasMessageContaining("joined");
      assertThatThrownBy(
              () ->
                  Processor.builder("p", DurableQueue.inMemory().source("q"))
                      .each(cold.in(own), (c, m) -> {}))
          .hasMessageContaining("joined");
    }
  }

  @Test
  void otherFingerprintIsStillAConflict() {
    cold.once(KEY.withFingerprint(new byte[] {1}), c -> {});
    for (Key known : List.of(KEY, KEY.withFingerprint(new byte[] {1}))) {
      assertThat(hot.once(known, c -> {})).isEqualTo(DUPLICATE);
      assertThatThrownBy(() -> hot.once(KEY.withFingerprint(new byte[] {2}), c -> {}))
          .isInstanceOf(ConflictException.class);
    }
  }

  @Test
  void batchKeepsItsIndexesAmongTheKeysThatTheWindowAnswers() {
    hot.onceAll(List.of(0, 2, 5), Key::of, (c, fresh) -> {});
    BatchException stop =
        catchThrowableOfType(
            BatchException.class,
            () ->
                hot.onceAll(
                    List.of(0, 1, 2, 3, 4, 5),
                    Key::of,
                    (c, fresh) -> {
                      if (fresh.contains(3)) {
                        throw new IOException();
                      }
                    }));
    assertThat(stop.index()).isEqualTo(3);
    assertThat(stop.settled()).containsExactly(DUPLICATE, APPLIED, DUPLICATE);
    assertThat(hot.onceEach(List.of(1, 3, 4, 4, 5), Key::of, (c, n) -> {}))
        .containsExactly(DUPLICATE, APPLIED, APPLIED, DUPLICATE, DUPLICATE);
    assertThat(
            catchThrowableOfType(
                    BatchException.class,
                    () -> hot.onceEach(List.of("1", " "), Key::of, (c, n) -> {}))
                .index())
        .isEqualTo(1);
  }

  @Test
  void standsBeforeALeasedInboxToo() {
    LeasedInbox store = LeasedInbox.builder(LeaseStore.inMemory(), "s").holdInDoubt().build();
    LeasedInbox window = HotWindow.of(100).around(store);
    assertThatThrownBy(
            () ->
                window.once(
                    KEY,
                    lease -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThat(window.doubts(9)).containsExactly(KEY);
    window.resolve(KEY, LeasedInbox.Resolution.NOT_DONE);
    assertThat(window.once(KEY, lease -> {})).isEqualTo(APPLIED);
    store.forget(KEY);
    assertThat(window.once(KEY, lease -> {})).isEqualTo(DUPLICATE);
  }
}
