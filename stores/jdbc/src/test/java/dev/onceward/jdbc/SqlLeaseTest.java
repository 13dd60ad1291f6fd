package dev.onceward.jdbc;

import static dev.onceward.testkit.internal.Consumers.keys;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.Key;
import dev.onceward.LeaseStore;
import dev.onceward.LeasedInbox;
import dev.onceward.testkit.internal.Alone;
import dev.onceward.testkit.internal.Threads;
import dev.onceward.testkit.store.SharedLeaseContract;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass(name = "{0}")
@EnumSource
class SqlLeaseTest extends SharedLeaseContract {
  private static final Map<Engine, Database> DATABASES = new ConcurrentHashMap<>();
  private static final Map<Engine, LeaseStore> STORES = new ConcurrentHashMap<>();

  /** Connects a child process. */
  public static final class Connect implements SharedLeaseContract.Connector {
    @Override
    public LeaseStore connect(String address) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(address);
      pool.setMaximumPoolSize(1);
      return JdbcLeaseStore.builder(pool).build();
    }
  }

  private final Engine engine;

  SqlLeaseTest(Engine engine) {
    this.engine = engine;
  }

  @Alone
  void outcomesAreTheSameWhenSerializableWithAutocommitOff() throws Exception {
    DataSource strict =
        database()
            .pool(
                config -> {
                  config.setMaximumPoolSize(engine == Engine.SQLITE ? 1 : 3);
                  config.setAutoCommit(false);
                  config.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
                });
    List<Key> ran = new CopyOnWriteArrayList<>();
    try (LeasedInbox inbox =
        LeasedInbox.builder(JdbcLeaseStore.builder(strict).build(), "strict").build()) {
      Threads.race(
          4,
          thread ->
              () -> dev.onceward.testkit.internal.Consumers.settleAll(inbox, 20, thread, ran::add));
    }
    assertThat(ran).containsExactlyInAnyOrderElementsOf(keys(0, 20));
  }

  @Override
  protected LeaseStore store() {
    return STORES.computeIfAbsent(
        engine,
        same -> JdbcLeaseStore.builder(database().pool(engine == Engine.SQLITE ? 1 : 24)).build());
  }

  @Override
  protected Class<Connect> connector() {
    return Connect.class;
  }

  @Override
  protected String address() {
    return database().url();
  }

  private Database database() {
    return DATABASES.computeIfAbsent(engine, Engine::newDatabase);
  }
}
