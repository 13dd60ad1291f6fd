package dev.onceward.jdbc.internal;

import static java.util.stream.Collectors.joining;

import dev.onceward.OncewardException;
import dev.onceward.internal.KeyText;
import dev.onceward.internal.Text;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Defines, creates and checks our tables. They are a stored format: see docs/storage.md. */
public final class Schema {
  /** The format that this release writes. */
  private static final long VERSION = 1;

  /** The oldest format whose releases can still work on tables of {@link #VERSION}. */
  private static final long OLDEST_THAT_CAN_USE_IT = 1;

  private static final int CREATE_TRIES = 8;
  private static final Pattern PREFIX = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,39}");

  private record Index(String kind, String suffix, String columns) {}

  private record Table(String name, List<String> columns, String key, List<Index> indexes) {
    Table(String name, List<String> columns, String key) {
      this(name, columns, key, List.of());
    }

    List<String> create(SqlDialect dialect) {
      List<String> parts = new ArrayList<>(columns);
      parts.add("PRIMARY KEY (" + key + ")");
      List<String> statements = new ArrayList<>();
      for (Index index : indexes) {
        String indexName = name + "_" + index.suffix();
        if (dialect.declaresIndexesInline()) {
          parts.add("%s %s (%s)".formatted(index.kind(), indexName, index.columns()));
        } else {
          statements.add(
              "CREATE %s IF NOT EXISTS %s ON %s (%s)"
                  .formatted(index.kind(), indexName, name, index.columns()));
        }
      }
      String options = indexes.isEmpty() ? dialect.keyedTableOptions() : dialect.tableOptions();
      statements.add(
          0,
          "CREATE TABLE IF NOT EXISTS %s (\n  %s\n)%s"
              .formatted(name, String.join(",\n  ", parts), options));
      return statements;
    }

    String selectNothing() {
      String names =
          columns.stream().map(c -> c.substring(0, c.indexOf(' '))).collect(joining(", "));
      return "SELECT " + names + " FROM " + name + " WHERE 1 = 0";
    }
  }

  private Schema() {}

  public static String requirePrefix(String prefix) {
    if (!PREFIX.matcher(prefix).matches()) {
      throw new IllegalArgumentException(
          "The table prefix \""
              + Text.printable(prefix, 60)
              + "\" must be 1 to 40 ASCII letters, digits or underscores, and not start with a digit.");
    }
    return prefix;
  }

  private static List<Table> tables(SqlDialect dialect, String prefix) {
    String name = dialect.textType(Text.MAX_NAME_BYTES);
    String key = dialect.textType(KeyText.MAX_READABLE_BYTES);
    String queue = dialect.textType(Text.MAX_NAME_BYTES + 20);
    String time = "BIGINT DEFAULT (" + dialect.now() + ") NOT NULL";
    return List.of(
        new Table(
            prefix + "inbox",
            List.of(
                "scope " + name + " NOT NULL",
                "route " + key + " NOT NULL",
                "msg_key " + key + " NOT NULL",
                "done_at " + time,
                "keep_ms BIGINT",
                "claim BIGINT NOT NULL",
                "fingerprint " + dialect.bytesType(),
                "reply " + dialect.bytesType()),
            "scope, route, msg_key"),
        new Table(
            prefix + "scope",
            List.of(
                "scope " + name + " NOT NULL",
                "sweeper BIGINT",
                "sweep_due BIGINT DEFAULT 0 NOT NULL",
                "sweep_route " + key,
                "sweep_key " + key,
                "swept_at BIGINT"),
            "scope"),
        new Table(
            prefix + "lease",
            List.of(
                "scope " + name + " NOT NULL",
                "route " + key + " NOT NULL",
                "msg_key " + key + " NOT NULL",
                "owner " + dialect.textType(40) + " NOT NULL",
                "token BIGINT NOT NULL",
                "ends_at BIGINT NOT NULL",
                "holds SMALLINT NOT NULL",
                "keep_ms BIGINT",
                "fingerprint " + dialect.bytesType(),
                "whole_key " + dialect.bytesType()),
            "scope, route, msg_key"),
        new Table(
            prefix + "queue",
            List.of(
                "seq " + dialect.serialType(),
                "queue " + queue + " NOT NULL",
                "twin " + dialect.textType(64) + " NOT NULL",
                "lane " + dialect.textType(32),
                "state SMALLINT DEFAULT 0 NOT NULL",
                "due_at " + time,
                "since " + time,
                "taker BIGINT",
                "attempts INTEGER DEFAULT 0 NOT NULL",
                "failed_at BIGINT",
                "safe_until BIGINT",
                "size INTEGER NOT NULL",
                "msg_key " + dialect.bytesType(),
                "error " + dialect.bytesType(),
                "head " + dialect.bytesType() + " NOT NULL",
                "body " + dialect.bytesType()),
            "seq" + dialect.serialKeyOptions(),
            List.of(
                new Index("UNIQUE INDEX", "twin", "queue, twin"),
                new Index("INDEX", "due", "queue, state, due_at, seq"),
                new Index("INDEX", "lane", "queue, lane, seq"))),
        new Table(
            prefix + "counter",
            List.of(
                "queue " + queue + " NOT NULL",
                "name " + name + " NOT NULL",
                "n BIGINT DEFAULT 0 NOT NULL"),
            "queue, name"),
        new Table(
            prefix + "schema",
            List.of("id BIGINT NOT NULL", "version BIGINT NOT NULL", "oldest BIGINT NOT NULL"),
            "id"));
  }

  /** Each can run twice. The version row comes last, so whoever sees it finds all the tables. */
  public static List<String> statements(SqlDialect dialect, String prefix) {
    List<String> statements = new ArrayList<>();
    tables(dialect, requirePrefix(prefix))
        .forEach(table -> statements.addAll(table.create(dialect)));
    statements.add(
        """
        INSERT INTO %sschema (id, version, oldest)
        SELECT 1, %d, %d FROM (SELECT 1 AS n) one
        WHERE NOT EXISTS (SELECT 1 FROM %sschema)\
        """
            .formatted(prefix, VERSION, OLDEST_THAT_CAN_USE_IT, prefix));
    return statements;
  }

  static void createIfMissing(Database database) {
    // IF NOT EXISTS does not settle a race: the loser gets an error, and looks again.
    for (int tries = 1; ; tries++) {
      try {
        database.read(
            connection -> hasVersion(database, connection) || create(database, connection));
        return;
      } catch (OncewardException e) {
        if (!isRefusal(database, e)) {
          throw e;
        }
        if (tries == CREATE_TRIES) {
          throw new OncewardException(
              "Onceward's tables are missing and could not be created. Have a role with DDL rights"
                  + " run the script from JdbcSchema.export or \"onceward schema\". "
                  + e.getMessage(),
              e);
        }
        Database.CONTENTION.sleepAfter(tries);
      }
    }
  }

  static void validate(Database database) {
    try {
      database.read(connection -> check(database, connection));
    } catch (OncewardException e) {
      if (!isRefusal(database, e)) {
        throw e;
      }
      throw new OncewardException(
          "This database has no usable Onceward tables with the prefix \"%s\". %s"
              .formatted(database.prefix(), e.getMessage()),
          e);
    }
  }

  private static boolean hasVersion(Database database, Connection connection) throws SQLException {
    try {
      return database.sql("SELECT COUNT(*) FROM " + database.prefix() + "schema").number(connection)
          > 0;
    } catch (SQLException e) {
      if (database.dialect().fault(e) != Fault.OTHER) {
        throw e;
      }
      return false;
    }
  }

  private static boolean create(Database database, Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String ddl : statements(database.dialect(), database.prefix())) {
        statement.execute(ddl);
      }
    }
    return true;
  }

  private static boolean check(Database database, Connection connection) throws SQLException {
    String table = database.prefix() + "schema";
    long oldest =
        database
            .sql("SELECT oldest FROM " + table)
            .first(connection, row -> row.number(1))
            .orElseThrow(
                () -> new OncewardException("The table " + table + " has no version row."));
    if (oldest > VERSION) {
      throw new OncewardException(
          ("A newer Onceward has upgraded these tables. They need format version %d or later, and"
                  + " this release has version %d. Upgrade it.")
              .formatted(oldest, VERSION));
    }
    for (Table expected : tables(database.dialect(), database.prefix())) {
      database.sql(expected.selectNothing()).list(connection, row -> true);
    }
    if (!database.dialect().insertNeedsTheKey()) {
      requirePrimaryKey(connection, database.prefix() + "inbox");
      requirePrimaryKey(connection, database.prefix() + "lease");
    }
    return true;
  }

  /** Without it the claims would all succeed, and nothing would show that effects are doubled. */
  private static void requirePrimaryKey(Connection connection, String table) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String stored =
        about.storesUpperCaseIdentifiers()
            ? table.toUpperCase(Locale.ROOT)
            : about.storesLowerCaseIdentifiers() ? table.toLowerCase(Locale.ROOT) : table;
    Set<String> columns = new HashSet<>();
    try (ResultSet key =
        about.getPrimaryKeys(connection.getCatalog(), connection.getSchema(), stored)) {
      while (key.next()) {
        columns.add(key.getString("COLUMN_NAME").toLowerCase(Locale.ROOT));
      }
    }
    if (!columns.equals(Set.of("scope", "route", "msg_key"))) {
      throw new OncewardException(
          "The table "
              + table
              + " lacks the primary key (scope, route, msg_key) that stops twins.");
    }
  }

  /** Tells a statement that the database refused from an outage, and from our own findings. */
  private static boolean isRefusal(Database database, OncewardException e) {
    return e.getClass() == OncewardException.class
        && e.getCause() instanceof SQLException cause
        && database.dialect().fault(cause) == Fault.OTHER;
  }
}
