package dev.onceward.examples;

import dev.onceward.Envelope;
import dev.onceward.Key;
import dev.onceward.Keys;
import dev.onceward.Lease;
import dev.onceward.LeasedInbox;
import dev.onceward.Processor;
import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.jdbc.JdbcLeaseStore;
import dev.onceward.jdbc.JdbcOutbox;
import dev.onceward.jdbc.JdbcQueue;
import dev.onceward.jdbc.Ledger;
import dev.onceward.jdbc.Verdict;
import dev.onceward.kafka.KafkaSink;
import dev.onceward.kafka.KafkaSource;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.KafkaServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * An order passes through stock, payment and notification, over Kafka and PostgreSQL. Each service
 * commits its inbox record, its work and its outgoing message together. Every customer clicks
 * twice, the order service's messages are resent, and the whole shop dies in the middle of the
 * payments.
 */
public final class Shop {
  private static final int ORDERS = 20;
  private static final int ITEMS = 15;
  private static final int PRICE = 500;
  private static final Ledger STOCK =
      Ledger.builder()
          .entries("movements", "id", "sku", "amount")
          .totals("stock", "sku", "items")
          .floor(0)
          .build();

  private final DataSource pool;
  private final String kafka;
  private final JdbcOutbox outbox;
  private final Sink sink;

  private Shop(String url, String kafka) {
    this.pool = Demo.pool(url);
    this.kafka = kafka;
    this.outbox = JdbcOutbox.builder(pool, "shop").build();
    this.sink = KafkaSink.builder(kafka).createIfMissing().build();
  }

  private void placeOrder(JdbcInbox checkouts, String order) {
    checkouts.once(Key.of(order), db -> outbox.send(db, event("placed", order)));
  }

  private void reserveStock(Connection db, Envelope placed) throws SQLException {
    if (STOCK.post(db, placed.text(), "tea", -1) == Verdict.APPLIED) {
      outbox.send(db, event("reserved", placed.text()));
    }
  }

  private void takePayment(Connection db, Envelope reserved) throws SQLException {
    Demo.update(db, "INSERT INTO charges VALUES (?, ?)", reserved.text(), PRICE);
    outbox.send(db, event("paid", reserved.text()));
    Demo.crashIf(reserved.text().equals("order-8"));
  }

  /**
   * A mail is outside any transaction, so it runs under a lease. This table stands in for sending.
   */
  private void notifyCustomer(Lease lease, Envelope paid) throws SQLException {
    Demo.update(pool, "INSERT INTO mails VALUES (?)", lease.key().text());
  }

  /** Runs the services one after the other. In production each is a process that calls start(). */
  private void run() {
    relay();
    service("stock", "placed")
        .each(JdbcInbox.builder(pool, "stock").build(), this::reserveStock)
        .build()
        .runUntilIdle();
    relay();
    service("payments", "reserved")
        .each(JdbcInbox.builder(pool, "payments").build(), this::takePayment)
        .build()
        .runUntilIdle();
    relay();
    LeasedInbox mails = LeasedInbox.builder(JdbcLeaseStore.builder(pool).build(), "mails").build();
    service("mails", "paid").each(mails, this::notifyCustomer).build().runUntilIdle();
  }

  /** Sends each message twice, as a relay does that dies before it has deleted what it sent. */
  private void relay() {
    outbox
        .relay(messages -> Stream.of(messages, messages).forEach(sink::send))
        .build()
        .runUntilIdle();
  }

  private Processor.Builder service(String name, String topic) {
    return Processor.builder(name, source(topic, name))
        .key(message -> Key.of(message.text()))
        .parkIn(JdbcQueue.builder(pool).build())
        .batchSize(4);
  }

  private Source source(String topic, String group) {
    return KafkaSource.builder(kafka, topic, group)
        .settings(Map.of("session.timeout.ms", "6000", "heartbeat.interval.ms", "500"))
        .createIfMissing()
        .build();
  }

  private static Envelope event(String topic, String order) {
    return Envelope.builder().topic(topic).orderKey(order).text(order).build();
  }

  /** Returns how often a consumer without an inbox would act on a topic. */
  private long unprotected(String topic) {
    LongAdder acted = new LongAdder();
    Processor.builder("plain", source(topic, "plain-" + topic))
        .key(Keys.messageId())
        .forwardTo(messages -> acted.add(messages.size()))
        .parkIn(JdbcQueue.builder(pool).build())
        .build()
        .runUntilIdle();
    return acted.sum();
  }

  public static void main(String[] args) {
    if (args.length > 0) {
      new Shop(args[0], args[1]).run();
      System.exit(0);
    }
    Database db = Engine.POSTGRESQL.newDatabase();
    db.execute(
        "CREATE TABLE stock (sku TEXT PRIMARY KEY, items INT)",
        "CREATE TABLE movements (id TEXT PRIMARY KEY, sku TEXT, amount INT)",
        "CREATE TABLE charges (id TEXT, cents INT)",
        "CREATE TABLE mails (id TEXT)",
        "INSERT INTO stock VALUES ('tea', " + ITEMS + ")");
    Shop shop = new Shop(db.url(), KafkaServer.shared().address());
    JdbcInbox checkouts = JdbcInbox.builder(shop.pool, "checkouts").build();
    IntStream.range(0, 2 * ORDERS)
        .forEach(click -> shop.placeOrder(checkouts, "order-" + click / 2));

    Demo.runUntilItCrashes(Shop.class, db.url(), shop.kafka);
    shop.run();

    Demo demo = new Demo("Twenty orders for fifteen items, through four services.");
    demo.row(
        "items left",
        0,
        ITEMS - shop.unprotected("placed"),
        db.queryLong("SELECT items FROM stock"));
    demo.row(
        "cents charged",
        ITEMS * PRICE,
        PRICE * shop.unprotected("reserved"),
        db.queryLong("SELECT SUM(cents) FROM charges"));
    demo.row(
        "mails sent", ITEMS, shop.unprotected("paid"), db.queryLong("SELECT COUNT(*) FROM mails"));
    demo.row(
        "mails for orders that were charged",
        ITEMS,
        "-",
        db.queryLong("SELECT COUNT(DISTINCT id) FROM mails JOIN charges USING (id)"));
    demo.exit();
  }
}
