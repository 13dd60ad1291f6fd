package dev.onceward.jdbc.internal;

import dev.onceward.LeaseStore;
import dev.onceward.internal.Inspector;
import dev.onceward.internal.queue.QueueStore;
import java.util.List;
import javax.sql.DataSource;

/** An operator's way into a database. */
public final class Inspection extends Inspector {
  private final Database database;

  private Inspection(Database database) {
    this.database = database;
  }

  /** Throws if the database does not hold our tables. */
  public static Inspection open(DataSource dataSource, String tablePrefix) {
    return new Inspection(Database.inspect(dataSource, tablePrefix));
  }

  /** Returns the names of all scopes, sorted. */
  public List<String> scopes() {
    return texts(database.sql("SELECT scope FROM " + database.prefix() + "scope ORDER BY scope"));
  }

  @Override
  public List<String> names() {
    return names(
        scopes(),
        texts(
            database.sql("SELECT queue FROM " + database.prefix() + "counter WHERE name = ?", "")));
  }

  @Override
  protected LeaseStore.Scope scope(String name, LeaseStore.Terms terms) {
    return new SqlLeases(database, name, terms, null);
  }

  @Override
  protected QueueStore queues() {
    return new SqlQueueStore(database);
  }

  private List<String> texts(Sql select) {
    return database.read(connection -> select.list(connection, row -> row.text(1)));
  }
}
