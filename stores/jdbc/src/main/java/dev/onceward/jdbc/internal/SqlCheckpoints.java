package dev.onceward.jdbc.internal;

import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.OncewardException;
import dev.onceward.Outcome;
import dev.onceward.internal.offset.CheckpointStore;
import dev.onceward.internal.offset.Offset;
import java.sql.Connection;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * One scope's checkpoints. A checkpoint moves past a message that is parked, and leaves a gap in
 * which that message is still fresh. So every offset takes effect once, whoever comes first.
 */
public final class SqlCheckpoints implements CheckpointStore<Connection> {
  private final Database database;
  private final String scope;
  private final Settler settler;

  public SqlCheckpoints(Database database, String scope) {
    if (database.dialect().isSharded()) {
      throw new OncewardException(
          "A checkpoint cannot commit together with rows on other shards. Use a JdbcInbox with routed keys.");
    }
    if (!Schema.has(database, "checkpoint")) {
      throw new OncewardException(
          "The tables are of format 1, which has no checkpoints. Have a role with DDL rights run the script from JdbcSchema.export or \"onceward schema\".");
    }
    this.database = database;
    this.scope = scope;
    this.settler =
        new Settler(
            new Attempt(
                database,
                scope,
                (connection, keys, deadline) -> new Advance(rows(connection), keys, deadline),
                null),
            SqlInbox.DEFAULT_MAX_WAIT);
  }

  /**
   * The broker's mark alone covers all that is parked. Without it, each gap may hold a message that
   * is not.
   */
  @Override
  public long startOf(String stream, OptionalLong acknowledged) {
    return database.transact(
        connection -> {
          CheckpointRows rows = rows(connection);
          rows.insertIfAbsent(stream, acknowledged.orElse(0));
          long next = rows.next(stream);
          return Math.min(
              next,
              acknowledged.isPresent()
                  ? acknowledged.getAsLong()
                  : rows.firstGap(stream).orElse(next));
        });
  }

  @Override
  public <M> List<Outcome> settle(
      List<M> messages, Function<M, Key> key, MessageEffect<Connection, List<M>> effect) {
    return settler.all(messages, key, effect);
  }

  @Override
  public boolean isDone(Key key) {
    Offset offset = Offset.of(key);
    // Read in this order, an offset that is passed over in between is seen in its new gap.
    return database.read(
        connection ->
            offset.at() < rows(connection).next(offset.stream())
                && rows(connection).gaps(offset.stream(), offset.at(), offset.at()).isEmpty());
  }

  private CheckpointRows rows(Connection connection) {
    return new CheckpointRows(database, connection, scope);
  }
}
