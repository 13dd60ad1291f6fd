package example;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.onceward.Key;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.testkit.CrashTest;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

class PaymentsTest {
  record Payment(String id, int cents) {}

  @Test
  void eachPaymentIsCreditedOnce() {
    int schedules =
        CrashTest.of(
                List.of(new Payment("a", 100), new Payment("b", 25)),
                trial -> {
                  JdbcDataSource h2 = new JdbcDataSource();
                  h2.setURL("jdbc:h2:mem:" + UUID.randomUUID());
                  Connection own = trial.closing(h2.getConnection());
                  run(own, "CREATE TABLE account AS SELECT 0 AS cents");
                  JdbcInbox inbox =
                      trial.closing(JdbcInbox.builder(trial.watch(h2), "payments").build());
                  trial.handler(p -> inbox.once(Key.of(p.id()), db -> credit(db, p)));
                  trial.state(() -> balance(own));
                })
            .verify();
    assertTrue(schedules > 50);
  }

  private static void credit(Connection db, Payment payment) throws SQLException {
    run(db, "UPDATE account SET cents = cents + " + payment.cents());
  }

  private static void run(Connection db, String sql) throws SQLException {
    try (Statement statement = db.createStatement()) {
      statement.execute(sql);
    }
  }

  private static int balance(Connection db) throws SQLException {
    try (Statement statement = db.createStatement();
        ResultSet row = statement.executeQuery("SELECT cents FROM account")) {
      row.next();
      return row.getInt(1);
    }
  }
}
