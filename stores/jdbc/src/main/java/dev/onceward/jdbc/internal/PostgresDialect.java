package dev.onceward.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** PostgreSQL. Lists travel as arrays, so a statement's text is the same for every batch size. */
class PostgresDialect extends SqlDialect {
  @Override
  String now() {
    // now() stands still from the start of the transaction, which may be the caller's.
    return "CAST(date_part('epoch', statement_timestamp()) * 1000 AS BIGINT)";
  }

  @Override
  String textType(int bytes) {
    return "TEXT COLLATE \"C\"";
  }

  @Override
  String bytesType() {
    return "BYTEA";
  }

  @Override
  Sql insertAbsent(Rows rows) {
    Sql insert = rows.size() == 1 ? insertValues(rows) : insertArrays(rows);
    return insert.add(onConflict(rows));
  }

  static String onConflict(Rows rows) {
    return " ON CONFLICT (" + String.join(", ", rows.key()) + ") DO NOTHING";
  }

  private Sql insertArrays(Rows rows) {
    Sql insert = sql("INSERT INTO " + rows.table() + " (" + rows.names() + ") SELECT ");
    String comma = "";
    for (Rows.Column column : rows.columns()) {
      String type = typeOf(column.type());
      if (column.isConstant()) {
        insert.add(comma + "CAST(? AS " + type + ")", column.values().get(0));
      } else {
        insert.add(comma + "unnest(?)", array(column.type(), column.values()));
      }
      comma = ", ";
    }
    return insert;
  }

  @Override
  boolean insertNeedsTheKey() {
    return true;
  }

  @Override
  String useIndex(String index) {
    return "";
  }

  /** Leaves the planner only the indexes, and spares the queue's lock serialization failures. */
  @Override
  Optional<String> queueSettings() {
    return Optional.of(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off;"
            + " SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off");
  }

  @Override
  List<Slot> firstOfEachLane(
      Connection connection, String select, String queue, Map<String, Long> wanted)
      throws SQLException {
    // With "lane = w.name" the primary key would give the order too, and might be scanned instead.
    return sql(
            "SELECT f.* FROM unnest(?, ?) w (name, n), LATERAL (",
            array(Rows.Type.TEXT, wanted.keySet()),
            array(Rows.Type.NUMBER, wanted.values()))
        .add(select, queue)
        .add(" AND lane >= w.name AND lane <= w.name ORDER BY lane, seq LIMIT w.n) f")
        .list(connection, Slot::read);
  }

  @Override
  Returning returning() {
    return Returning.INSERTED;
  }

  @Override
  void appendIn(Sql sql, Collection<?> values) {
    sql.add(" = ANY(?)", array(Rows.Type.of(values.iterator().next()), values));
  }

  @Override
  void appendInTuples(Sql sql, List<List<?>> tuples) {
    sql.add(" IN (VALUES ").tuples(tuples).add(")");
  }

  @Override
  Optional<String> prepareStore(Connection connection) throws SQLException {
    return sql("SELECT current_setting('synchronous_commit'), current_setting('fsync')")
        .first(connection, row -> row.text(1).equals("off") || row.text(2).equals("off"))
        .filter(lossy -> lossy)
        .map(lossy -> "synchronous_commit or fsync is off");
  }

  @Override
  Fault vendorFault(String state, int code) {
    return switch (state) {
      case "40P01" -> Fault.DEADLOCK;
      case "55P03", "57014" -> Fault.LOCKED; // lock_timeout; cancelled by a query timeout
      // Shutting down, crashed, starting; a standby; disk full; too many connections; an I/O error.
      case "57P01", "57P02", "57P03", "25006", "53100", "53300", "58030" -> Fault.DOWN;
      default -> Fault.OTHER;
    };
  }

  private static Sql.Array array(Rows.Type type, Collection<?> values) {
    Object[] elements =
        switch (type) {
          case TEXT -> values.toArray(new String[0]);
          case NUMBER -> values.toArray(new Long[0]);
          case BYTES -> values.toArray(new byte[0][]);
        };
    return connection -> connection.createArrayOf(typeOf(type), elements);
  }

  private static String typeOf(Rows.Type type) {
    return switch (type) {
      case TEXT -> "text";
      case NUMBER -> "int8";
      case BYTES -> "bytea";
    };
  }
}
