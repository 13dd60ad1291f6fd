package dev.onceward.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.DatabaseServer;
import dev.onceward.testservers.Engine;
import java.util.ArrayList;
import java.util.List;

/** Two PostgreSQL servers behind ShardingSphere-JDBC, set up as docs/sharding.md says. */
final class Shards {
  static final DatabaseServer SECOND_SERVER = Engine.POSTGRESQL.startServer();

  /** An even account is on the first, and so is a key without a route. */
  private static final String RULES =
      """
      rules:
      - !SHARDING
        tables:
          onceward_inbox:
            actualDataNodes: ds${0..1}.onceward_inbox
            databaseStrategy: {standard: {shardingColumn: route, shardingAlgorithmName: by_route}}
          payments:
            actualDataNodes: ds${0..1}.payments
            databaseStrategy: {standard: {shardingColumn: account, shardingAlgorithmName: by_account}}
        shardingAlgorithms:
          by_route: {type: INLINE, props: {algorithm-expression: "ds${route.isLong() ? route.toLong() % 2 : 0}"}}
          by_account: {type: INLINE, props: {algorithm-expression: "ds${account % 2}"}}
      - !SINGLE
        tables: [SINGLE_TABLES]
      """;

  private Shards() {}

  static Database over(Database first, Database second) {
    first.execute(
        "CREATE TABLE IF NOT EXISTS effects (id TEXT)",
        "CREATE TABLE IF NOT EXISTS accounts (id INT)");
    for (Database shard : List.of(first, second)) {
      shard.execute("CREATE TABLE payments (account INT NOT NULL, id TEXT NOT NULL)");
      try (HikariDataSource pool = shard.pool(1)) {
        JdbcQueue.builder(pool).build();
        JdbcQueue.builder(pool).tablePrefix(shard == first ? "shard0_" : "shard1_").build();
      }
    }
    return first.shardedWith(second, rules());
  }

  static String rules() {
    List<String> single = new ArrayList<>(List.of("ds0.public.effects", "ds0.public.accounts"));
    for (String table : List.of("scope", "lease", "queue", "counter", "schema")) {
      single.add("ds0.public.onceward_" + table);
    }
    for (String table : List.of("inbox", "scope", "lease", "queue", "counter", "schema")) {
      single.addAll(List.of("ds0.public.shard0_" + table, "ds1.public.shard1_" + table));
    }
    return RULES.replace("SINGLE_TABLES", String.join(", ", single));
  }
}
