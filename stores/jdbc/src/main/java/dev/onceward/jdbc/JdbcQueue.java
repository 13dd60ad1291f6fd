package dev.onceward.jdbc;

import dev.onceward.DurableQueue;
import dev.onceward.internal.queue.StoreQueue;
import dev.onceward.jdbc.internal.Database;
import dev.onceward.jdbc.internal.Schema;
import dev.onceward.jdbc.internal.SqlQueueStore;
import java.util.Objects;
import javax.sql.DataSource;

/** Makes a {@link DurableQueue} in an SQL database. */
public final class JdbcQueue {
  private JdbcQueue() {}

  /** Starts a queue. It borrows one connection at a time, for short transactions of its own. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(dataSource);
  }

  /** Sets up the queue. */
  public static final class Builder {
    private final DataSource dataSource;
    private String tablePrefix = JdbcSchema.DEFAULT_PREFIX;
    private boolean mayCreate = true;

    private Builder(DataSource dataSource) {
      this.dataSource = Objects.requireNonNull(dataSource, "dataSource");
    }

    /** Sets what the tables' names start with. The default is {@code onceward_}. */
    public Builder tablePrefix(String tablePrefix) {
      this.tablePrefix = Schema.requirePrefix(tablePrefix);
      return this;
    }

    /** Makes missing tables an error, where by default they are created. See {@link JdbcSchema}. */
    public Builder validateOnly() {
      this.mayCreate = false;
      return this;
    }

    /** Connects, and makes the tables if they are missing. */
    public DurableQueue build() {
      return new StoreQueue(new SqlQueueStore(Database.open(dataSource, tablePrefix, mayCreate)));
    }
  }
}
