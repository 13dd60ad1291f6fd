package dev.onceward.rocketmq;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.AtomicInbox;
import dev.onceward.Envelope;
import dev.onceward.jdbc.JdbcInbox;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;

/** A process that stops just before or just after its local commit, until it is killed. */
public final class DoomedSender {
  static final Envelope MESSAGE = Envelope.builder().id("order-1").text("placed").build();
  static final String STOPPED = "It has stopped.";

  private DoomedSender() {}

  /** Takes the name server's address, a topic, the database's URL, and "before" or "after". */
  public static void main(String[] args) throws SQLException {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(args[2]);
    pool.setMaximumPoolSize(3);
    Thread main = Thread.currentThread();
    // Its own answer to a check-back could come before the work, while the JVM is cold.
    Runnable answersNoCheckBack =
        () -> {
          if (!Thread.currentThread().equals(main)) {
            new CompletableFuture<>().join();
          }
        };
    AtomicInbox<Connection> inbox =
        around(JdbcInbox.builder(pool, "sent").build(), answersNoCheckBack, DoomedSender::stop);
    sender(args[0], args[1], inbox)
        .send(
            MESSAGE,
            db -> {
              placeOrder(db);
              if (args[3].equals("before")) {
                stop();
              }
            });
  }

  static RocketTransactions<Connection> sender(
      String address, String topic, AtomicInbox<Connection> inbox) {
    return RocketSink.builder(address)
        .topic(topic)
        .settings(RocketBroker.QUICK)
        .transactional("senders-" + topic, inbox);
  }

  static void placeOrder(Connection db) throws SQLException {
    try (Statement statement = db.createStatement()) {
      statement.executeUpdate("INSERT INTO orders VALUES (1)");
    }
  }

  /** Returns the real inbox, with code that runs before and after each of its transactions. */
  @SuppressWarnings("unchecked")
  static AtomicInbox<Connection> around(JdbcInbox inbox, Runnable before, Runnable after) {
    return (AtomicInbox<Connection>)
        Proxy.newProxyInstance(
            AtomicInbox.class.getClassLoader(),
            new Class<?>[] {AtomicInbox.class},
            (proxy, method, arguments) -> {
              if (!method.getName().equals("call")) {
                return method.invoke(inbox, arguments);
              }
              before.run();
              try {
                Object reply = method.invoke(inbox, arguments);
                after.run();
                return reply;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static void stop() {
    System.out.println(STOPPED);
    new CompletableFuture<>().join();
  }
}
