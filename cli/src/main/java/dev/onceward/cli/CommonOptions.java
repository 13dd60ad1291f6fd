package dev.onceward.cli;

import dev.onceward.jdbc.JdbcSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command takes. */
final class CommonOptions {
  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      description =
          "A PostgreSQL, MySQL, MariaDB, SQLite or H2 database. Default: the SQLite file"
              + " onceward.db in this folder.")
  @Nullable String db;

  @Option(
      names = "--store",
      paramLabel = "REDIS_URL",
      description = "Keep keys and letters in this Redis or Valkey, in place of a database.")
  @Nullable String store;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "A properties file. Its db.*, kafka.* and like entries go to each client, and"
              + " db.url stands in for --db."
              + " $${NAME} is an environment variable.")
  @Nullable Path config;

  @Option(
      names = "--table-prefix",
      paramLabel = "PREFIX",
      description = "What Onceward's tables start with. Default: " + JdbcSchema.DEFAULT_PREFIX)
  String tablePrefix = JdbcSchema.DEFAULT_PREFIX;

  @Option(names = "--json", description = "Print results as JSON, one object a line.")
  boolean json;

  private @Nullable Config loaded;

  /** Reads the file once, since it may be a pipe. */
  Config config(Terminal terminal) throws IOException {
    if (loaded == null) {
      loaded = new Config(config, terminal);
    }
    return loaded;
  }

  /** Reads the configuration, and does not connect. */
  DatabaseAddress database(Terminal terminal) throws IOException {
    Properties settings = config(terminal).section("db.");
    String configured = (String) settings.remove("url");
    return DatabaseAddress.of(db != null ? db : configured, settings, terminal.secrets());
  }
}
