package dev.onceward.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;

/** Runs work on the queue table, with the settings and the lock that it needs. */
final class QueueTransactions {
  private final Database database;
  private final Counters counters;
  private final Optional<String> settings;

  QueueTransactions(Database database, Counters counters) {
    this.database = database;
    this.counters = counters;
    this.settings = database.dialect().queueSettings();
  }

  <T> T read(Database.Work<T> work) {
    return settings.isEmpty() ? database.read(work) : write(work);
  }

  <T> T write(Database.Work<T> work) {
    return database.transact(
        connection -> {
          applySettings(connection);
          return work.run(connection);
        });
  }

  /** The lock comes first, so that even a repeatable read's snapshot shows the last turn. */
  <T> T locked(String queue, Database.Work<T> work) {
    return write(
        connection -> {
          counters.lock(connection, queue);
          return work.run(connection);
        });
  }

  void change(String queue, Database.Change change) {
    locked(
        queue,
        connection -> {
          change.run(connection);
          return true;
        });
  }

  private void applySettings(Connection connection) throws SQLException {
    if (settings.isPresent()) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(settings.get());
      }
    }
  }
}
