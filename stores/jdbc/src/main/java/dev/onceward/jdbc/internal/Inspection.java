package dev.onceward.jdbc.internal;

import dev.onceward.Inbox;
import dev.onceward.OncewardException;
import dev.onceward.internal.Text;
import java.sql.Connection;
import java.util.List;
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

  /** Returns the inbox of a known scope, for {@code lookup} and {@code forget}. */
  public Inbox<Connection> inbox(String scope) {
    List<String> scopes = scopes();
    if (!scopes.contains(scope)) {
      throw new OncewardException(
          "This store knows no name \"%s\". Its names are: %s."
              .formatted(
                  Text.printable(scope, Text.MAX_NAME_BYTES),
                  scopes.isEmpty() ? "none" : Text.printable(String.join(", ", scopes), 1000)));
    }
    return new SqlInbox(database, new Records(database, scope, null), SqlInbox.DEFAULT_MAX_WAIT);
  }
}
