package dev.onceward.jdbc.internal;

import dev.onceward.DeadLetters;
import dev.onceward.Inbox;
import dev.onceward.OncewardException;
import dev.onceward.internal.Text;
import dev.onceward.internal.queue.StoreQueue;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.sql.DataSource;

/** An operator's way into a store. It never creates, migrates or sweeps. */
public final class Inspection {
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
    Sql select = database.sql("SELECT scope FROM " + database.prefix() + "scope ORDER BY scope");
    return database.read(connection -> select.list(connection, row -> row.text(1)));
  }

  /** Returns the names of all scopes, and of all processors that have run, sorted. */
  public List<String> names() {
    Sql locks =
        database.sql("SELECT queue FROM " + database.prefix() + "counter WHERE name = ?", "");
    Set<String> names = new TreeSet<>(scopes());
    for (String queue : database.read(connection -> locks.list(connection, row -> row.text(1)))) {
      if (queue.startsWith(StoreQueue.PARKED)) {
        names.add(queue.substring(StoreQueue.PARKED.length()));
      }
    }
    return List.copyOf(names);
  }

  /** Returns the inbox of a known name, for {@code lookup} and {@code forget}. */
  public Inbox<Connection> inbox(String name) {
    return new SqlInbox(
        database, new Records(database, requireKnown(name), null), SqlInbox.DEFAULT_MAX_WAIT);
  }

  /** Returns what is parked under a known name. */
  public DeadLetters deadLetters(String name) {
    return new StoreQueue(new SqlQueueStore(database)).deadLetters(requireKnown(name));
  }

  private String requireKnown(String name) {
    List<String> names = names();
    if (!names.contains(name)) {
      throw new OncewardException(
          "This store knows no name \"%s\". Its names are: %s."
              .formatted(
                  Text.printable(name, Text.MAX_NAME_BYTES),
                  names.isEmpty() ? "none" : Text.printable(String.join(", ", names), 1000)));
    }
    return name;
  }
}
