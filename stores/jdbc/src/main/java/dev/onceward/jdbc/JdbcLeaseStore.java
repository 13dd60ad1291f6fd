package dev.onceward.jdbc;

import dev.onceward.LeaseStore;
import dev.onceward.jdbc.internal.Database;
import dev.onceward.jdbc.internal.Schema;
import dev.onceward.jdbc.internal.SqlLeases;
import java.util.Objects;
import javax.sql.DataSource;

/** Makes a {@link LeaseStore} in an SQL database, for effects that lie outside it. */
public final class JdbcLeaseStore {
  private JdbcLeaseStore() {}

  /**
   * Starts a store. It borrows connections briefly, also to renew while an effect runs. If effects
   * can take all of a pool, give it another.
   */
  public static Builder builder(DataSource dataSource) {
    return new Builder(Objects.requireNonNull(dataSource, "dataSource"));
  }

  /** Sets up the store. */
  public static final class Builder {
    private final DataSource dataSource;
    private String tablePrefix = JdbcSchema.DEFAULT_PREFIX;
    private boolean mayCreate = true;

    private Builder(DataSource dataSource) {
      this.dataSource = dataSource;
    }

    /** Makes missing tables an error, where by default they are created. See {@link JdbcSchema}. */
    public Builder validateOnly() {
      this.mayCreate = false;
      return this;
    }

    /** Sets what the tables' names start with. The default is {@code onceward_}. */
    public Builder tablePrefix(String tablePrefix) {
      this.tablePrefix = Schema.requirePrefix(tablePrefix);
      return this;
    }

    /**
     * Connects, and makes the tables if they are missing. Each inbox on it sweeps its own scope.
     */
    public LeaseStore build() {
      Database database = Database.open(dataSource, tablePrefix, mayCreate);
      return (scope, terms) -> SqlLeases.open(database, scope, terms);
    }
  }
}
