package dev.onceward.jdbc.internal;

import dev.onceward.internal.ops.AuditLog;
import dev.onceward.internal.ops.Deed;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** The audit table. Free text is stored as bytes, so that no database encoding can refuse it. */
final class SqlAuditLog implements AuditLog {
  private final Database database;
  private final String table;

  SqlAuditLog(Database database) {
    this.database = database;
    this.table = database.prefix() + "audit";
  }

  @Override
  public void write(Deed part) {
    Rows row =
        new Rows(table, List.of("id"), 1)
            .same("id", part.id())
            .same("scope", part.name())
            .same("deed", part.action())
            .same("actor", QueueRows.bytesOf(part.actor()))
            .same("reason", QueueRows.bytesOf(part.reason()))
            .same("chosen", part.chosen())
            .same("targets", QueueRows.bytesOf(part.targets()));
    database.change(connection -> database.insertAbsent(connection, row));
  }

  @Override
  public void settle(List<String> ids, long changed) {
    for (List<String> some : database.chunks(ids)) {
      database.change(
          database.sql("UPDATE " + table + " SET changed = ? WHERE id", changed).in(some)::update);
    }
  }

  @Override
  public List<Deed> page(String beforeId, int limit) {
    Sql select =
        database
            .sql(
                "SELECT id, done_at, scope, deed, actor, reason, chosen, changed, targets FROM "
                    + table)
            .add(" WHERE id < ? ORDER BY id DESC LIMIT " + limit, beforeId);
    return database.read(connection -> select.list(connection, SqlAuditLog::deed));
  }

  private static Deed deed(Sql.Row row) throws SQLException {
    return new Deed(
        row.text(1),
        Instant.ofEpochMilli(row.number(2)),
        row.text(3),
        row.text(4),
        text(row, 5),
        text(row, 6),
        row.number(7),
        row.numberOrNull(8),
        text(row, 9));
  }

  private static String text(Sql.Row row, int column) throws SQLException {
    return QueueRows.textOf(row.bytesOrNull(column)).orElse("");
  }
}
