package dev.onceward.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onceward.Envelope;
import dev.onceward.Processor;
import dev.onceward.Sink;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty outbox. The message "a1" has the order key "a". */
abstract class OutboxFixture extends Contract {
  static final Duration BRIEF = Duration.ofMillis(5);

  /** What a sink has confirmed, in order. */
  final List<Envelope> arrived = new CopyOnWriteArrayList<>();

  JdbcOutbox outbox;

  @BeforeEach
  final void openOutbox() {
    outbox = JdbcOutbox.builder(pool, scope).build();
  }

  static List<Envelope> messages(String... texts) {
    return Stream.of(texts)
        .map(text -> Envelope.of(text).toBuilder().orderKey(text.substring(0, 1)).build())
        .toList();
  }

  static List<String> texts(List<Envelope> messages) {
    return messages.stream().map(Envelope::text).toList();
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInSameThread()
        .pollInterval(BRIEF)
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(assertion);
  }

  final void commit(List<Envelope> messages) throws SQLException {
    try (Connection connection = transaction()) {
      outbox.send(connection, messages);
      connection.commit();
    }
  }

  final Processor.Builder relay(Sink sink) {
    return outbox.relay(sink).backoff(BRIEF, BRIEF);
  }

  final void relayAll() {
    relay(arrived::addAll).build().runUntilIdle();
  }

  final void awaitArrived(String... texts) {
    eventually(() -> assertThat(texts(arrived)).containsExactly(texts));
  }

  /** Returns how many messages the outbox holds, or its relay has parked. */
  final long unsent() throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement count =
            connection.prepareStatement(
                "SELECT COUNT(*) FROM onceward_queue WHERE queue IN (?, ?)")) {
      count.setString(1, "outbox:" + scope);
      count.setString(2, "parked:" + scope + ".relay");
      try (ResultSet row = count.executeQuery()) {
        row.next();
        return row.getLong(1);
      }
    }
  }
}
