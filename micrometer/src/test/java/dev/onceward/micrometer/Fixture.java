package dev.onceward.micrometer;

import dev.onceward.DurableQueue;
import dev.onceward.Envelope;
import dev.onceward.Keys;
import dev.onceward.Processor;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.jdbc.JdbcOutbox;
import dev.onceward.jdbc.JdbcQueue;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;

/** A database, and a monitor that reports to Prometheus. */
abstract class Fixture {
  @AutoClose final Database db = Engine.H2.newDatabase();
  final DataSource pool = db.pool(6);
  final DurableQueue queue = JdbcQueue.builder(pool).build();
  final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @AutoClose
  final MicrometerMonitor monitor =
      MicrometerMonitor.builder().metrics(registry).interval(Duration.ofMillis(200)).build();

  @AutoClose final JdbcInbox inbox = JdbcInbox.builder(pool, "pay").monitor(monitor).build();

  /** Returns a processor named "pay" that finds {@code texts}, each its own id, in its source. */
  Processor.Builder processor(String... texts) {
    for (String text : texts) {
      queue.sink("in").send(Envelope.builder().id(text).text(text).build());
    }
    return Processor.builder("pay", queue.source("in"))
        .key(Keys.messageId())
        .parkIn(queue)
        .monitor(monitor);
  }

  void send(JdbcOutbox outbox, Envelope... messages) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      outbox.send(connection, List.of(messages));
      connection.commit();
    }
  }

  /** Returns a series' value in a scrape, or -1 if it is missing. Labels are quoted with '. */
  double scraped(String series) {
    String start = "onceward_" + series.replace('\'', '"') + " ";
    return registry
        .scrape()
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToDouble(line -> Double.parseDouble(line.substring(start.length())))
        .findAny()
        .orElse(-1);
  }
}
