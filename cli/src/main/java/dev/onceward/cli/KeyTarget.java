package dev.onceward.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.Inbox;
import dev.onceward.Key;
import dev.onceward.OncewardException;
import dev.onceward.internal.Text;
import dev.onceward.jdbc.internal.Inspection;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name one key in one scope. */
final class KeyTarget {
  @Parameters(
      arity = "1..*",
      paramLabel = "PART",
      description = "The key's parts, in the order of consume's --key options.")
  List<String> parts = new ArrayList<>();

  @Option(
      names = "--name",
      required = true,
      paramLabel = "NAME",
      description = "The scope, as given to consume.")
  String name = "";

  /** Runs {@code work} on the scope's inbox. The store is never created, migrated or swept. */
  <T> T inspect(
      DatabaseAddress database, String tablePrefix, BiFunction<Inbox<Connection>, Key, T> work) {
    Key key = key();
    try (HikariDataSource pool = Pools.openExisting(database)) {
      try (Inbox<Connection> inbox = Inspection.open(pool, tablePrefix).inbox(name)) {
        return work.apply(inbox, key);
      } catch (OncewardException e) {
        throw new OncewardException(database + ": " + Text.describe(e));
      }
    }
  }

  JsonLine json(DatabaseAddress database) {
    return new JsonLine()
        .with("store", database.label())
        .with("name", name)
        .with("key", key().text());
  }

  String sentence(DatabaseAddress database, String predicate) {
    return "Key \"%s\" of \"%s\" %s. Store: %s"
        .formatted(
            Text.printable(key().text(), 300), Text.printable(name, 300), predicate, database);
  }

  private Key key() {
    return Key.of(parts.toArray());
  }
}
