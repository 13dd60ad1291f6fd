package dev.onceward.jdbc.internal;

import dev.onceward.OncewardException;
import dev.onceward.internal.Deadline;
import dev.onceward.internal.Text;
import dev.onceward.jdbc.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that differs between the databases. The defaults are standard SQL and plain JDBC. */
public abstract class SqlDialect {
  /** Returns a dialect that can write SQL, for when there is no connection. */
  public static SqlDialect of(Dialect dialect) {
    return switch (dialect) {
      case POSTGRESQL -> new PostgresDialect();
      case MYSQL, MARIADB -> new MySqlDialect();
      case SQLITE -> new SqliteDialect();
      case H2 -> new H2Dialect();
    };
  }

  static SqlDialect detect(Connection connection) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    return switch (about.getDatabaseProductName()) {
      case "PostgreSQL" -> new PostgresDialect();
      case "MySQL", "MariaDB" -> new MySqlDialect(connection);
      case "SQLite" -> new SqliteDialect();
      case "H2" -> new H2Dialect();
      default ->
          throw new OncewardException(
              "Onceward runs on PostgreSQL, MySQL, MariaDB, SQLite and H2, not on "
                  + Text.printable(about.getDatabaseProductName(), 100)
                  + ".");
    };
  }

  /** The store's clock, in milliseconds since the epoch. */
  abstract String now();

  /** A column for up to {@code bytes} of UTF-8, in which only equal bytes are equal. */
  abstract String textType(int bytes);

  abstract String bytesType();

  /** Follows the closing bracket of a table that is only ever read by its primary key. */
  String keyedTableOptions() {
    return "";
  }

  /** Writes a statement that inserts the rows whose keys are absent, in order, and no others. */
  abstract Sql insertAbsent(Rows rows);

  /** Whether {@link #insertAbsent} fails on a table that lacks its primary key. */
  boolean insertNeedsTheKey() {
    return false;
  }

  /** Runs what {@link #insertAbsent} wrote. */
  void runInsertAbsent(Connection connection, Sql insert, Deadline deadline) throws SQLException {
    insert.until(deadline).update(connection);
  }

  /** Whether {@code RETURNING} after {@link #insertAbsent} lists exactly the inserted rows. */
  boolean returnsInserted() {
    return false;
  }

  /** Makes a SELECT see committed rows that are newer than its transaction's snapshot. */
  String readLatest() {
    return "";
  }

  /** Whether DDL commits the transaction that it runs in. */
  boolean commitsOnDdl() {
    return false;
  }

  /** Appends a test of the preceding column against {@code values}. */
  void appendIn(Sql sql, Collection<?> values) {
    sql.add(" IN ").tuple(values);
  }

  /** Appends a test of the preceding bracketed columns against {@code tuples}. */
  void appendInTuples(Sql sql, List<List<?>> tuples) {
    sql.add(" IN (").tuples(tuples).add(")");
  }

  void bindText(PreparedStatement statement, int index, String text) throws SQLException {
    statement.setString(index, text);
  }

  @Nullable String readText(ResultSet row, int index) throws SQLException {
    return row.getString(index);
  }

  /** Refuses a value that the server would answer by dropping the connection. */
  void requireStorable(byte[] value) {}

  /** Readies a connection that was just borrowed. */
  void onBorrow(Connection connection) throws SQLException {}

  /** Readies the database for writing, and returns a warning if it can lose a commit. */
  abstract Optional<String> prepareStore(Connection connection) throws SQLException;

  void rollback(Connection connection) throws SQLException {
    connection.rollback();
  }

  /** Classifies the codes that are this database's own. */
  abstract Fault vendorFault(String state, int code);

  final Fault fault(SQLException e) {
    String state = Objects.requireNonNullElse(e.getSQLState(), "");
    Fault fault = vendorFault(state, e.getErrorCode());
    if (fault != Fault.OTHER) {
      return fault;
    }
    if (state.equals("40001")) {
      return Fault.DEADLOCK;
    }
    if (e instanceof SQLTimeoutException) {
      return Fault.LOCKED;
    }
    // MariaDB's driver gives these classes to any error in the catch-all state HY000.
    boolean connectionClass =
        e instanceof SQLTransientConnectionException
            || e instanceof SQLNonTransientConnectionException
            || e instanceof SQLRecoverableException;
    return state.startsWith("08") || (connectionClass && !state.startsWith("HY"))
        ? Fault.DOWN
        : Fault.OTHER;
  }

  /** Whether a deadlock lies behind {@code failure}, which a framework may have wrapped. */
  final boolean isDeadlock(Throwable failure) {
    return Text.causes(failure).stream()
        .anyMatch(cause -> cause instanceof SQLException e && fault(e) == Fault.DEADLOCK);
  }

  final Sql sql(String text, @Nullable Object... values) {
    return new Sql(this).add(text, values);
  }

  final Sql insertValues(Rows rows) {
    return sql("INSERT INTO " + rows.table() + " (" + rows.names() + ") VALUES ")
        .tuples(rows.tuples());
  }
}
