package dev.onceward.examples;

import dev.onceward.Key;
import dev.onceward.jdbc.Ledger;
import dev.onceward.jdbc.Verdict;
import dev.onceward.redis.RedisCounter;
import dev.onceward.redis.RedisStore;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/**
 * Twelve orders for ten items, each delivered three times, and a crash. Ann really buys twice, so
 * the key is the order's id: the buyer and the item would make her second purchase a duplicate.
 */
public final class Stock {
  private record Order(String id, String buyer) {}

  private static final Ledger STOCK =
      Ledger.builder()
          .entries("movements", "id", "sku", "amount")
          .totals("stock", "sku", "items")
          .floor(0)
          .build();

  private Stock() {}

  /** The movement's row is the record, so no inbox is needed. */
  private static boolean sellInSql(Connection db, Order order) throws SQLException {
    return STOCK.post(db, order.id(), "safe", -1) != Verdict.NOT_ALLOWED;
  }

  private static boolean sellInRedis(RedisCounter stock, Order order) {
    return stock.take(Key.of(order.id()), 1) != RedisCounter.Take.REFUSED;
  }

  /** Returns the orders that Onceward confirmed in both stores. */
  private static Set<Order> consume(String url, String redisUrl) throws SQLException {
    Set<Order> confirmed = new HashSet<>();
    try (Connection db = Demo.pool(url).getConnection();
        RedisStore redis = RedisStore.connect(redisUrl);
        RedisClient client = RedisClient.create(redisUrl)) {
      RedisCommands<String, String> plain = client.connect().sync();
      RedisCounter stock = redis.counter("safe");
      stock.add(Key.of("first delivery"), 10);
      for (int delivery = 0; delivery < 3 * 12; delivery++) {
        int n = delivery / 3;
        Order order = new Order("order-" + n, n < 2 ? "ann" : "buyer-" + n);
        Demo.update(db, "UPDATE stock SET items = items - 1 WHERE sku = 'plain'");
        plain.decr("plain");
        boolean inSql = sellInSql(db, order);
        if (sellInRedis(stock, order) && inSql) {
          confirmed.add(order);
        }
        Demo.crashIf(n == 5);
      }
    }
    return confirmed;
  }

  public static void main(String[] args) throws SQLException {
    if (args.length > 0) {
      consume(args[0], args[1]);
      return;
    }
    Database db = Engine.SQLITE.newDatabase();
    db.execute(
        "CREATE TABLE stock (sku TEXT PRIMARY KEY, items INT)",
        "CREATE TABLE movements (id TEXT PRIMARY KEY, sku TEXT, amount INT)",
        "INSERT INTO stock VALUES ('plain', 10), ('safe', 10)",
        "INSERT INTO movements VALUES ('first delivery', 'safe', 10)");
    String redis = RedisServer.shared().url();
    RedisCommands<String, String> plain = RedisClient.create(redis).connect().sync();
    plain.set("plain", "10");

    Demo.runUntilItCrashes(Stock.class, db.url(), redis);
    Set<Order> confirmed = consume(db.url(), redis);

    Demo demo = new Demo("Twelve orders for ten items, each delivered three times.");
    String left = "SELECT items FROM stock WHERE sku = ";
    demo.row("items left in SQL", 0, db.queryLong(left + "'plain'"), db.queryLong(left + "'safe'"));
    demo.row(
        "items left in Redis",
        0,
        plain.get("plain"),
        RedisStore.connect(redis).counter("safe").value());
    demo.row("orders confirmed", 10, "-", confirmed.size());
    demo.row(
        "of those, Ann's",
        2,
        "-",
        confirmed.stream().filter(order -> order.buyer().equals("ann")).count());
    demo.exit();
  }
}
