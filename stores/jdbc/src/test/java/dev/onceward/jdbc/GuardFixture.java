package dev.onceward.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Gives each test empty tables on each database, with names that are keywords. */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
abstract class GuardFixture {
  static final UniqueInsert PAYMENTS = UniqueInsert.into("payments", "id");
  static final VersionCheck VERSIONS = VersionCheck.on("order", "id", "version");
  static final StateMachine STATES =
      StateMachine.on("order", "ID", "status")
          .allow("UNPAID", "PAID", "SHIPPED", "COMPLETED")
          .allow("SHIPPED", "CANCELLED")
          .build();
  static final Ledger LEDGER =
      Ledger.builder()
          .entries("entries", "id", "account", "amount")
          .versionColumn("version")
          .totals("totals", "id", "total")
          .floor(0)
          .build();

  private static final Map<Engine, Database> SHARED = new EnumMap<>(Engine.class);

  /** One use of a guard. */
  interface Write<T> {
    T on(Connection connection) throws SQLException;
  }

  @Parameter Engine engine;
  Database db;
  HikariDataSource pool;

  @BeforeEach
  final void reset() {
    db = SHARED.computeIfAbsent(engine, same -> create());
    pool = db.pool(4);
    empty();
  }

  @AfterEach
  final void close() {
    pool.close();
  }

  final void empty() {
    db.execute(
        "DELETE FROM payments",
        "DELETE FROM entries",
        "DELETE FROM totals",
        "DELETE FROM " + orders(),
        "INSERT INTO totals VALUES ('a', 0), ('b', 0)",
        "INSERT INTO " + orders() + " VALUES (1, 'UNPAID', 0, NULL), (2, 'UNPAID', 0, NULL)");
  }

  final <T> T write(Write<T> write) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return write.on(connection);
    }
  }

  final List<String> column(String name) {
    return db.queryStrings("SELECT " + name + " FROM " + orders() + " ORDER BY id");
  }

  final List<String> totals() {
    return db.queryStrings("SELECT total FROM totals ORDER BY id");
  }

  final String orders() {
    return switch (engine) {
      case H2 -> "\"ORDER\"";
      case POSTGRESQL -> "\"order\"";
      default -> "`order`";
    };
  }

  private Database create() {
    Database made = engine.newDatabase();
    made.execute(
        "CREATE TABLE payments (id VARCHAR(50) PRIMARY KEY, receipt INT UNIQUE, note VARCHAR(50))",
        "CREATE TABLE "
            + orders()
            + " (id INT PRIMARY KEY, status VARCHAR(20), version BIGINT, note VARCHAR(50))",
        "CREATE TABLE totals (id VARCHAR(9) PRIMARY KEY, total BIGINT NOT NULL)",
        "CREATE TABLE entries (id VARCHAR(9) NOT NULL UNIQUE, account VARCHAR(9), amount BIGINT, version BIGINT, FOREIGN KEY (account) REFERENCES totals (id))");
    return made;
  }
}
