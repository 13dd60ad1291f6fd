package dev.onceward.jdbc.internal.guard;

import dev.onceward.internal.Backoff;
import dev.onceward.internal.Text;
import dev.onceward.jdbc.Dialect;
import dev.onceward.jdbc.Verdict;
import dev.onceward.jdbc.internal.SqlDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A guard's use of the caller's connection. */
public final class Session {
  private static final int TRIES = 20;
  private static final Backoff CONTENTION =
      new Backoff(Duration.ofMillis(2), Duration.ofMillis(100));

  /** A guard's statements. */
  public interface Work<T> {
    T run(Session session) throws SQLException;
  }

  final Connection connection;
  final Dialect dialect;
  private final boolean foldsUp;
  private final boolean foldsDown;

  private Session(Connection connection) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    this.connection = connection;
    this.dialect = SqlDialect.kindOf(about);
    this.foldsUp = dialect == Dialect.H2 && about.storesUpperCaseIdentifiers();
    this.foldsDown =
        dialect == Dialect.POSTGRESQL
            || (dialect == Dialect.H2 && about.storesLowerCaseIdentifiers());
  }

  /**
   * Runs work with one write. Only outside a transaction can it be tried again after a deadlock.
   */
  public static <T> T run(Connection connection, Work<T> work) throws SQLException {
    Session session = new Session(connection);
    boolean own = connection.getAutoCommit();
    for (int tries = 1; ; tries++) {
      try {
        return work.run(session);
      } catch (SQLException e) {
        if (!own || tries == TRIES || !SqlDialect.of(session.dialect).isContention(e)) {
          throw e;
        }
        CONTENTION.sleepAfter(tries);
      }
    }
  }

  /** Runs work with several writes, and undoes them all unless it has applied. */
  public static Verdict atomically(Connection connection, Work<Verdict> work) throws SQLException {
    return run(
        connection,
        session ->
            connection.getAutoCommit()
                ? session.inOwnTransaction(work)
                : session.toSavepoint(work));
  }

  /** Returns a name as the database stores it. */
  List<String> stored(Name name) {
    return name.parts().stream()
        .map(
            part ->
                part.startsWith("\"")
                    ? part.substring(1, part.length() - 1)
                    : foldsUp ? part.toUpperCase(Locale.ROOT) : foldsDown ? lowerAscii(part) : part)
        .toList();
  }

  /** SQLite would take an unknown name in double quotes for a string. */
  String quoted(Name name) {
    String quote = dialect == Dialect.POSTGRESQL || dialect == Dialect.H2 ? "\"" : "`";
    return stored(name).stream().collect(Collectors.joining(quote + "." + quote, quote, quote));
  }

  boolean isMySql() {
    return dialect == Dialect.MYSQL || dialect == Dialect.MARIADB;
  }

  int update(String sql, List<? extends @Nullable Object> values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return statement.executeUpdate();
    }
  }

  /** Returns the first column of each row, as text. */
  List<@Nullable String> select(String sql, List<? extends @Nullable Object> values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      List<@Nullable String> found = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          found.add(rows.getString(1));
        }
      }
      return found;
    }
  }

  /**
   * Selects what a write has just met. On MySQL that can be newer than the transaction's snapshot.
   */
  List<@Nullable String> selectLatest(String sql, List<? extends @Nullable Object> values)
      throws SQLException {
    return select(isMySql() ? sql + " LOCK IN SHARE MODE" : sql, values);
  }

  private Verdict inOwnTransaction(Work<Verdict> work) throws SQLException {
    connection.setAutoCommit(false);
    boolean committed = false;
    try {
      Verdict verdict = work.run(this);
      if (verdict == Verdict.APPLIED) {
        connection.commit();
        committed = true;
      }
      return verdict;
    } finally {
      // If the rollback fails, autocommit stays off: turning it on would commit half the work.
      if (!committed) {
        connection.rollback();
      }
      connection.setAutoCommit(true);
    }
  }

  private Verdict toSavepoint(Work<Verdict> work) throws SQLException {
    Savepoint start = connection.setSavepoint();
    Verdict verdict;
    try {
      verdict = work.run(this);
    } catch (SQLException | RuntimeException e) {
      try {
        connection.rollback(start);
      } catch (SQLException transactionIsGone) {
        e.addSuppressed(transactionIsGone);
      }
      throw e;
    }
    if (verdict != Verdict.APPLIED) {
      connection.rollback(start);
    }
    connection.releaseSavepoint(start);
    return verdict;
  }

  private void bind(PreparedStatement statement, List<? extends @Nullable Object> values)
      throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i) instanceof Enum<?> constant ? constant.name() : values.get(i);
      if (value instanceof String text) {
        Text.requireWellFormed(text, "A value"); // Or distinct keys would become one.
      }
      if (value instanceof String && dialect == Dialect.POSTGRESQL) {
        statement.setObject(
            i + 1, value, Types.OTHER); // Like a literal, so it fits enums and UUIDs.
      } else {
        statement.setObject(i + 1, value instanceof UUID && isMySql() ? value.toString() : value);
      }
    }
  }

  private static String lowerAscii(String text) {
    StringBuilder lower = new StringBuilder();
    text.chars().forEach(c -> lower.append((char) (c < 128 ? Character.toLowerCase(c) : c)));
    return lower.toString();
  }
}
