package dev.onceward.jdbc;

import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.util.EnumMap;
import java.util.Map;

/** The places where the contract must hold. */
enum Target {
  SQLITE(Engine.SQLITE),
  H2(Engine.H2),
  POSTGRESQL(Engine.POSTGRESQL),
  MYSQL(Engine.MYSQL),
  MARIADB(Engine.MARIADB),
  PGBOUNCER(Engine.POSTGRESQL),
  POSTGRESQL_WITHOUT_DDL(Engine.POSTGRESQL),
  SHARDED(Engine.POSTGRESQL);

  private static final Map<Target, Database> SHARED = new EnumMap<>(Target.class);

  final Engine engine;

  Target(Engine engine) {
    this.engine = engine;
  }

  /** Returns the database that this target's tests share, each under a scope of its own. */
  Database database() {
    return SHARED.computeIfAbsent(this, Target::create);
  }

  private Database create() {
    Database db = engine.newDatabase();
    db.execute(
        // No unique key, so that a doubled effect shows as two rows.
        "CREATE TABLE effects (id VARCHAR(100) NOT NULL)",
        "CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
        "INSERT INTO accounts VALUES (0, 0), (1, 0), (2, 0)");
    if (this == POSTGRESQL_WITHOUT_DDL) {
      JdbcInbox.builder(db.pool(1), "set-up").build().close();
      return db.withoutDdlRights();
    }
    if (this == SHARDED) {
      return Shards.over(db, Shards.SECOND_SERVER.newDatabase());
    }
    return this == PGBOUNCER ? db.throughPgBouncer() : db;
  }
}
