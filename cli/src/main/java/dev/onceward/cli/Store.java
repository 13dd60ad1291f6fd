package dev.onceward.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.DurableQueue;
import dev.onceward.OncewardException;
import dev.onceward.internal.Text;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.jdbc.JdbcOutbox;
import dev.onceward.jdbc.JdbcQueue;
import dev.onceward.jdbc.internal.Inspection;
import java.io.IOException;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The database of one command. It connects when it is first needed. Not thread-safe. */
final class Store implements AutoCloseable {
  private final DatabaseAddress address;
  private final String tablePrefix;
  private final boolean mayCreate;
  private @Nullable HikariDataSource pool;
  private @Nullable DurableQueue queue;

  Store(DatabaseAddress address, String tablePrefix, boolean mayCreate) {
    this.address = address;
    this.tablePrefix = tablePrefix;
    this.mayCreate = mayCreate;
  }

  /** Returns a store whose file and tables are made if they are missing. */
  static Store toWorkIn(CommonOptions options, Terminal terminal) throws IOException {
    return new Store(options.database(terminal), options.tablePrefix, true);
  }

  /** Returns a store that is never created, migrated or swept. */
  static Store existing(CommonOptions options, Terminal terminal) throws IOException {
    return new Store(options.database(terminal), options.tablePrefix, false);
  }

  DatabaseAddress address() {
    return address;
  }

  DataSource pool() {
    if (pool == null) {
      pool = mayCreate ? Pools.openOrCreate(address) : Pools.openExisting(address);
    }
    return pool;
  }

  JdbcInbox inbox(String name, Retention retention) {
    return retention.applyTo(JdbcInbox.builder(pool(), name)).tablePrefix(tablePrefix).build();
  }

  DurableQueue queue() {
    if (queue == null) {
      queue = JdbcQueue.builder(tables()).tablePrefix(tablePrefix).build();
    }
    return queue;
  }

  JdbcOutbox outbox(String name) {
    return JdbcOutbox.builder(tables(), name).tablePrefix(tablePrefix).build();
  }

  /** Runs an operator's {@code work}. An error says which store it is about. */
  <T> T inspect(Function<Inspection, T> work) {
    DataSource connected = pool();
    try {
      return work.apply(Inspection.open(connected, tablePrefix));
    } catch (OncewardException e) {
      throw new OncewardException(address + ": " + Text.describe(e));
    }
  }

  @Override
  public void close() {
    if (pool != null) {
      pool.close();
    }
  }

  @Override
  public String toString() {
    return address.label();
  }

  private DataSource tables() {
    return mayCreate ? pool() : inspect(found -> pool());
  }
}
