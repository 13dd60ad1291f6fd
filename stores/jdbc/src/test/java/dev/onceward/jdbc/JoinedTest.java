package dev.onceward.jdbc;

import static dev.onceward.Outcome.APPLIED;
import static dev.onceward.Outcome.DUPLICATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onceward.AtomicInbox;
import dev.onceward.BatchException;
import dev.onceward.Codec;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.OncewardException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class JoinedTest extends Contract {
  @Test
  void recordCommitsAndRollsBackWithTheCallersTransaction() throws SQLException {
    Connection mine = transaction();
    AtomicInbox<Connection> joined = inbox.in(mine);
    assertThat(joined.once(KEY, Effects.writing("undone"))).isEqualTo(APPLIED);
    assertThat(joined.once(KEY, Effects.writing("twin"))).isEqualTo(DUPLICATE);
    assertThat(joined.lookup(KEY)).isPresent();
    assertThat(inbox.lookup(KEY)).isEmpty();
    mine.rollback();
    assertNothingStored();

    assertThat(joined.call(KEY, Codec.string(), c -> "value").outcome()).isEqualTo(APPLIED);
    mine.commit();
    assertThat(joined.forget(KEY)).isTrue();
    mine.rollback();
    assertThat(inbox.call(KEY, Codec.string(), c -> "other").value()).isEqualTo("value");
  }

  @Test
  void failureRollsBackToASavepointAndKeepsTheCallersWork() throws SQLException {
    Connection mine = transaction();
    Effects.write(mine, "before");
    assertThatThrownBy(() -> inbox.in(mine).once(KEY, c -> writeOrFail(c, "poison")))
        .isInstanceOf(SQLException.class);
    assertThatThrownBy(() -> inbox.in(mine).once(KEY, Connection::commit))
        .isInstanceOf(OncewardException.class);
    Effects.write(mine, "after");
    assertThat(effects()).isEmpty();
    mine.commit();
    assertThat(effects()).containsExactlyInAnyOrder("before", "after");
    assertThat(inbox.lookup(KEY)).isEmpty();
  }

  @Test
  void failedBatchSettlesNothingAndKeepsRecordsWithTheirEffects() throws SQLException {
    Connection mine = transaction();
    List<String> batch = List.of("a", "b", "poison", "c");
    MessageEffect<Connection, List<String>> all =
        (connection, fresh) -> {
          for (String id : fresh) {
            writeOrFail(connection, id);
          }
        };
    for (BatchException failure :
        List.of(
            batchFailure(() -> inbox.in(mine).onceEach(batch, Key::of, JoinedTest::writeOrFail)),
            batchFailure(() -> inbox.in(mine).onceAll(batch, Key::of, all)))) {
      assertThat(failure.index()).isEqualTo(2);
      assertThat(failure.settled()).isEmpty();
    }
    mine.commit();
    assertThat(effects()).doesNotContain("poison", "c");
    inbox.onceEach(batch, Key::of, Effects::write);
    assertThat(effects()).containsExactlyInAnyOrderElementsOf(batch);
  }

  @Test
  void effectMayJoinAnotherInboxToItsOwnTransaction() throws SQLException {
    Key inner = Key.of("inner");
    inbox.once(
        KEY,
        connection -> {
          assertThatThrownBy(() -> inbox.in(connection).once(inner, c -> writeOrFail(c, "poison")))
              .isInstanceOf(SQLException.class);
          inbox.in(connection).once(inner, Effects.writing("inner"));
          Effects.write(connection, "outer");
        });
    assertThat(effects()).containsExactlyInAnyOrder("inner", "outer");
    assertThat(inbox.lookup(inner)).isPresent();
  }

  @Test
  void connectionInAutocommitIsRefused() throws SQLException {
    Connection mine = transaction();
    AtomicInbox<Connection> joined = inbox.in(mine);
    mine.setAutoCommit(true);
    assertThatThrownBy(() -> joined.forget(KEY)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> joined.once(KEY, Effects.writing("unprotected")))
        .isInstanceOf(IllegalStateException.class);
    assertNothingStored();
  }

  @Test
  void oldSnapshotNeverHidesATwin() throws SQLException {
    Connection mine = closedAfter(pool.getConnection());
    mine.setAutoCommit(false);
    if (target == Target.PGBOUNCER) {
      Effects.execute(mine, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    } else {
      mine.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    }
    Effects.execute(mine, "SELECT COUNT(*) FROM onceward_inbox");
    inbox.once(KEY.withFingerprint(new byte[] {1}), Effects.writing("first"));

    // A conflict, or the database's own demand to start again.
    assertThatThrownBy(
            () -> inbox.in(mine).once(KEY.withFingerprint(new byte[] {2}), Effects.writing("twin")))
        .isInstanceOf(OncewardException.class);
    mine.rollback();
    assertThat(effects()).containsExactly("first");
  }

  @Test
  void deadlockIsPassedUpAndNeverRetried() throws SQLException {
    Connection mine = transaction();
    SQLException deadlock = new SQLException("deadlock", "40001");
    AtomicInteger runs = new AtomicInteger();
    MessageEffect<Connection, List<String>> effect =
        (connection, fresh) -> {
          runs.incrementAndGet();
          throw deadlock;
        };
    assertThatThrownBy(() -> inbox.in(mine).once(KEY, c -> effect.run(c, List.of())))
        .isSameAs(deadlock);
    assertThatThrownBy(() -> inbox.in(mine).onceAll(List.of("a", "b"), Key::of, effect))
        .hasRootCause(deadlock);
    assertThat(runs).hasValue(2);
  }

  private static void writeOrFail(Connection connection, String id) throws SQLException {
    Effects.write(connection, id);
    if (id.equals("poison")) {
      Effects.execute(connection, "INSERT INTO accounts VALUES (1, 0)");
    }
  }
}
