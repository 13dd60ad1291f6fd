package dev.onceward.examples;

import dev.onceward.Delivery;
import dev.onceward.DurableQueue;
import dev.onceward.Envelope;
import dev.onceward.Keys;
import dev.onceward.Processor;
import dev.onceward.Source;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.jdbc.JdbcQueue;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/**
 * Tasks on the embedded broker, in order for each customer. A worker dies with tasks in hand, which
 * come back after ten seconds. Later the producer, unsure, sends everything again.
 */
public final class TaskQueue {
  private TaskQueue() {}

  private static void withOnceward(DataSource pool, DurableQueue queue) {
    Processor.builder("tasks", queue.source("safe"))
        .key(Keys.messageId())
        .each(JdbcInbox.builder(pool, "tasks").build(), (db, task) -> perform(db, "safe", task))
        .parkIn(queue)
        .ordered()
        .batchSize(5)
        .build()
        .runUntilIdle();
  }

  private static void unprotected(DataSource pool, DurableQueue queue) throws SQLException {
    try (Source tasks = queue.source("plain");
        Connection db = pool.getConnection()) {
      tasks.open(true);
      while (!tasks.isCaughtUp()) {
        List<Delivery> batch = tasks.poll(5, Long.MAX_VALUE, Duration.ofMillis(100));
        for (Delivery delivery : batch) {
          perform(db, "plain", delivery.envelope());
        }
        tasks.acknowledge(batch);
      }
    }
  }

  private static void perform(Connection db, String mode, Envelope task) throws SQLException {
    Demo.update(
        db,
        "INSERT INTO done (mode, customer, task) VALUES (?, ?, ?)",
        mode,
        task.orderKey().orElseThrow(),
        Integer.parseInt(task.text()));
    Demo.crashIf(task.text().equals("13"));
  }

  private static void work(String mode, DataSource pool) throws SQLException {
    DurableQueue queue = JdbcQueue.builder(pool).build();
    if (mode.equals("safe")) {
      withOnceward(pool, queue);
    } else {
      unprotected(pool, queue);
    }
  }

  public static void main(String[] args) throws SQLException {
    if (args.length > 0) {
      work(args[0], Demo.pool(args[1]));
      return;
    }
    Database db = Engine.POSTGRESQL.newDatabase();
    db.execute("CREATE TABLE done (n SERIAL, mode TEXT, customer TEXT, task INT)");
    DataSource pool = Demo.pool(db.url());
    DurableQueue queue = JdbcQueue.builder(pool).build();
    // Each task gets its id here, once, and keeps it when it is sent again.
    List<Envelope> tasks =
        IntStream.range(0, 30)
            .mapToObj(n -> Envelope.of("" + n).toBuilder().orderKey("customer-" + n % 3).build())
            .toList();

    for (String mode : List.of("plain", "safe")) {
      queue.sink(mode).send(tasks);
      Demo.runUntilItCrashes(TaskQueue.class, mode, db.url());
    }
    Map<String, List<Object>> got = new HashMap<>();
    for (String mode : List.of("plain", "safe")) {
      work(mode, pool);
      queue.sink(mode).send(tasks);
      work(mode, pool);
      String mine = " FROM done WHERE mode = '" + mode + "'";
      got.put(
          mode,
          List.of(
              db.queryLong("SELECT COUNT(*)" + mine),
              db.queryLong("SELECT COUNT(DISTINCT task)" + mine),
              db.queryLong(
                  "SELECT COUNT(*) FROM (SELECT task < lag(task) OVER (PARTITION BY customer ORDER BY n) AS back"
                      + mine
                      + ") t WHERE back")));
    }
    Demo demo = new Demo("Thirty tasks for three customers, a dead worker, and a resend.");
    demo.rows(
        List.of(
            "tasks performed", "different tasks among them", "steps back in a customer's order"),
        List.of(30, 30, 0),
        got);
    demo.exit();
  }
}
