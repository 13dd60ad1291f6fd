package dev.onceward.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.DurableQueue;
import dev.onceward.FileSource;
import dev.onceward.Keys;
import dev.onceward.Processor;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.jdbc.JdbcQueue;
import dev.onceward.jdbc.StateMachine;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/**
 * Status messages for twenty orders come twice each and shuffled, and the consumer dies halfway.
 */
public final class OrderLifecycle {
  private static final List<String> STEPS = List.of("PAID", "SHIPPED", "COMPLETED");
  private static final StateMachine ORDERS =
      StateMachine.on("orders", "id", "status")
          .allow("UNPAID", "PAID", "SHIPPED", "COMPLETED")
          .allow("SHIPPED", "CANCELLED")
          .build();

  private OrderLifecycle() {}

  /**
   * A message that is early throws, and waits in the queue. One that is late or repeated does
   * nothing.
   */
  private static void withOnceward(Connection db, int order, String status) throws SQLException {
    if (ORDERS.move(db, order, status).orThrow() && status.equals("SHIPPED")) {
      Demo.update(db, "INSERT INTO parcels VALUES (?)", order);
    }
  }

  private static void unprotected(Connection db, int order, String status) throws SQLException {
    Demo.update(db, "UPDATE orders SET status = ? WHERE id = ?", status, order);
    if (status.equals("SHIPPED")) {
      Demo.update(db, "INSERT INTO parcels VALUES (?)", order);
    }
  }

  /** Reads the feed from its start, as a broker would deliver all that was not acknowledged. */
  private static void consume(String mode, String url) throws SQLException {
    DataSource pool = Demo.pool(url);
    List<String> feed = feed();
    if (mode.equals("plain")) {
      try (Connection db = pool.getConnection()) {
        for (int i = 0; i < feed.size(); i++) {
          Demo.crashIf(i == feed.size() / 2);
          unprotected(db, order(feed.get(i)), status(feed.get(i)));
        }
      }
      return;
    }
    DurableQueue queue = JdbcQueue.builder(pool).build();
    JdbcInbox inbox = JdbcInbox.builder(pool, "statuses").build();
    AtomicInteger applied = new AtomicInteger();
    do {
      Processor.builder(
              "statuses",
              FileSource.of(
                  new ByteArrayInputStream(String.join("\n", feed).getBytes(UTF_8)), "feed"))
          .key(Keys.json("order", "status"))
          .each(
              inbox,
              (db, message) -> {
                withOnceward(db, order(message.text()), status(message.text()));
                Demo.crashIf(applied.incrementAndGet() == 30);
              })
          .parkIn(queue)
          .backoff(Duration.ofMillis(20), Duration.ofMillis(200))
          .build()
          .run();
      feed = List.of(); // Further runs only take up the messages that wait.
    } while (!queue.deadLetters("statuses").listParked(0, 1).isEmpty());
  }

  public static void main(String[] args) throws SQLException {
    if (args.length > 0) {
      consume(args[0], args[1]);
      return;
    }
    Map<String, List<Object>> got = new HashMap<>();
    for (String mode : List.of("plain", "safe")) {
      Database db = Engine.SQLITE.newDatabase();
      db.execute(
          "CREATE TABLE orders (id INT PRIMARY KEY, status TEXT)", "CREATE TABLE parcels (id INT)");
      IntStream.range(0, 20)
          .forEach(id -> db.execute("INSERT INTO orders VALUES (" + id + ", 'UNPAID')"));
      Demo.runUntilItCrashes(OrderLifecycle.class, mode, db.url());
      consume(mode, db.url());
      got.put(
          mode,
          List.of(
              db.queryLong("SELECT COUNT(*) FROM orders WHERE status = 'COMPLETED'"),
              db.queryLong("SELECT COUNT(*) FROM parcels")));
    }
    Demo demo = new Demo("Twenty orders, whose status messages repeat and come out of order.");
    demo.rows(List.of("orders completed", "parcels sent"), List.of(20, 20), got);
    demo.exit();
  }

  private static List<String> feed() {
    List<String> feed = new ArrayList<>();
    for (int copy = 0; copy < 2 * 20; copy++) {
      for (String status : STEPS) {
        feed.add("{\"order\":%d,\"status\":\"%s\"}".formatted(copy / 2, status));
      }
    }
    Collections.shuffle(feed, new Random(1));
    return feed;
  }

  private static int order(String json) {
    return Integer.parseInt(json.replaceAll("\\D", ""));
  }

  private static String status(String json) {
    return json.replaceAll("[^A-Z]", "");
  }
}
