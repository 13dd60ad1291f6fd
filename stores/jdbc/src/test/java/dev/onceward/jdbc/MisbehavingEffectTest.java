package dev.onceward.jdbc;

import static dev.onceward.Outcome.APPLIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.onceward.BatchException;
import dev.onceward.Effect;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.OncewardException;
import dev.onceward.Outcome;
import dev.onceward.testkit.internal.Threads;
import dev.onceward.testservers.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class MisbehavingEffectTest extends Contract {
  private static Map<String, Effect<Connection, SQLException>> endings() {
    return Map.ofEntries(
        Map.entry("commit()", Connection::commit),
        Map.entry("rollback()", Connection::rollback),
        Map.entry("setAutoCommit(true)", c -> c.setAutoCommit(true)),
        Map.entry("by a statement", c -> c.createStatement().getConnection().commit()),
        Map.entry("by the metadata", c -> c.getMetaData().getConnection().commit()),
        Map.entry("by unwrap", c -> c.unwrap(Connection.class).commit()),
        Map.entry(
            "by a result set",
            c ->
                c.createStatement()
                    .executeQuery("SELECT 1")
                    .getStatement()
                    .getConnection()
                    .commit()),
        Map.entry("COMMIT", c -> Effects.execute(c, "COMMIT")),
        Map.entry("ROLLBACK", c -> Effects.execute(c, "ROLLBACK")),
        Map.entry("after a comment", c -> Effects.execute(c, " /* done */ commit;")),
        Map.entry("after another statement", c -> Effects.execute(c, "SELECT ';'; COMMIT")),
        Map.entry("after an empty statement", c -> Effects.execute(c, ";COMMIT")),
        Map.entry("prepared", c -> c.prepareStatement("COMMIT").execute()));
  }

  @Test
  void endingTheTransactionIsAnErrorEvenIfTheEffectSwallowsIt() throws SQLException {
    for (var ending : endings().entrySet()) {
      for (boolean swallows : new boolean[] {false, true}) {
        Effect<Connection, SQLException> effect =
            connection -> {
              Effects.write(connection, "before");
              try {
                ending.getValue().run(connection);
              } catch (SQLException | RuntimeException e) {
                if (!swallows) {
                  throw e;
                }
              }
              Effects.write(connection, "after");
            };
        assertThat(catchThrowable(() -> inbox.once(KEY, effect)))
            .as(ending.getKey())
            .isInstanceOf(OncewardException.class);
        assertThat(effects()).as(ending.getKey()).isEmpty();
        assertThat(inbox.lookup(KEY)).as(ending.getKey()).isEmpty();
      }
    }
    assertNothingStored();
  }

  @Test
  void ddlIsRefusedWhereItWouldCommit() throws SQLException {
    Effect<Connection, SQLException> failsAfterDdl =
        connection -> {
          Effects.write(connection, "half");
          Effects.execute(connection, "CREATE TABLE made_by_an_effect (n INT)");
          throw new SQLException("fails afterwards");
        };
    boolean commits = target.engine != Engine.POSTGRESQL && target.engine != Engine.SQLITE;
    assertThatThrownBy(() -> inbox.once(KEY, failsAfterDdl))
        .isInstanceOf(
            // ShardingSphere fails when it cannot find the uncommitted table.
            target == Target.SHARDED
                ? IllegalStateException.class
                : commits ? OncewardException.class : SQLException.class);
    assertNothingStored();
  }

  @Test
  void closingTheConnectionIsHarmless() {
    List<Outcome> outcomes =
        inbox.onceEach(
            List.of("a", "b"),
            Key::of,
            (connection, id) -> {
              try (connection) {
                Effects.write(connection, id);
              }
            });
    assertThat(outcomes).containsExactly(APPLIED, APPLIED);
    assertThat(effects()).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void effectMayRecoverAtASavepointOfItsOwn() throws SQLException {
    Outcome outcome =
        inbox.once(
            KEY,
            connection -> {
              Savepoint savepoint = connection.setSavepoint();
              Effects.write(connection, "undone");
              assertThatThrownBy(() -> violateAConstraint(connection))
                  .isInstanceOf(SQLException.class);
              connection.rollback(savepoint);
              Effects.execute(connection, "SAVEPOINT mine");
              Effects.write(connection, "undone too");
              Effects.execute(connection, "ROLLBACK TO SAVEPOINT mine");
              Effects.execute(connection, "INSERT INTO effects VALUES ('; commit')");
            });
    assertThat(outcome).isEqualTo(APPLIED);
    assertThat(effects()).containsExactly("; commit");
  }

  @Test
  void swallowedErrorFailsItsMessageOnlyWhereItKilledTheTransaction() {
    List<String> batch = List.of("a", "swallows", "b");
    MessageEffect<Connection, String> effect =
        (connection, id) -> {
          Effects.write(connection, id);
          if (id.equals("swallows")) {
            assertThatThrownBy(() -> violateAConstraint(connection))
                .isInstanceOf(SQLException.class);
          }
        };
    if (target.engine == Engine.POSTGRESQL) {
      BatchException failure = batchFailure(() -> inbox.onceEach(batch, Key::of, effect));
      assertThat(failure.index()).isEqualTo(1);
      assertThat(failure.getCause()).isInstanceOf(OncewardException.class);
      assertThatThrownBy(() -> inbox.once(KEY, c -> effect.run(c, "swallows")))
          .isInstanceOf(OncewardException.class);
      assertThat(effects()).containsExactly("a");
      assertThat(inbox.lookup(Key.of("swallows"))).isEmpty();
    } else {
      assertThat(inbox.onceEach(batch, Key::of, effect)).containsOnly(APPLIED);
      assertThat(effects()).containsExactlyInAnyOrderElementsOf(batch);
    }
  }

  @Test
  void transactionThatTheDatabaseUndidIsNeverHalfStored() throws Exception {
    // SQLite has one writer and so no deadlocks, but a conflict clause undoes a transaction too.
    int writers = target == Target.SQLITE ? 1 : 2;
    CountDownLatch holding = new CountDownLatch(writers);
    AtomicInteger swallowed = new AtomicInteger();
    IntFunction<Effect<Connection, Exception>> effects =
        side ->
            connection -> {
              Effects.write(connection, "before" + side);
              Effects.credit(connection, side);
              holding.countDown();
              holding.await();
              try {
                if (target == Target.SQLITE) {
                  Effects.execute(connection, "INSERT OR ROLLBACK INTO accounts VALUES (1, 0)");
                }
                Effects.credit(connection, 1 - side);
              } catch (SQLException undone) {
                swallowed.incrementAndGet();
              }
              try {
                Effects.write(connection, "after" + side);
              } catch (SQLException | OncewardException stillUndone) {
                swallowed.incrementAndGet();
              }
            };
    List<Throwable> failures =
        Threads.race(
            writers,
            side -> () -> catchThrowable(() -> inbox.once(Key.of(side), effects.apply(side))));

    List<String> expected = new ArrayList<>();
    for (int side = 0; side < writers; side++) {
      Throwable failure = failures.get(side);
      assertThat(inbox.lookup(Key.of(side)).isPresent()).isEqualTo(failure == null);
      if (failure == null) {
        expected.addAll(List.of("before" + side, "after" + side));
      } else {
        assertThat(failure).isInstanceOf(OncewardException.class);
      }
    }
    assertThat(swallowed).hasPositiveValue();
    assertThat(effects()).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(db.queryLong("SELECT SUM(balance) FROM accounts")).isEqualTo(expected.size());
  }

  private static void violateAConstraint(Connection connection) throws SQLException {
    Effects.execute(connection, "INSERT INTO accounts VALUES (1, 0)");
  }
}
