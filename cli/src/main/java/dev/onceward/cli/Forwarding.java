package dev.onceward.cli;

import dev.onceward.Envelope;
import dev.onceward.Processor;
import dev.onceward.Sink;
import dev.onceward.jdbc.JdbcOutbox;
import java.sql.Connection;
import java.util.List;

/** What {@code consume --to} adds: an outbox, and the sink behind it. */
final class Forwarding implements AutoCloseable {
  private final JdbcOutbox outbox;
  private final Sink sink;
  private final boolean keepsIds;

  Forwarding(JdbcOutbox outbox, Sink sink, List<String> keyOptions) {
    this.outbox = outbox;
    this.sink = sink;
    // Under another rule two fresh messages may share an id, and the receiver would drop one.
    this.keepsIds = keyOptions.equals(List.of("@id"));
  }

  void send(Connection db, List<Envelope> fresh) {
    outbox.send(db, fresh.stream().map(this::outgoing).toList());
  }

  Processor.Builder relay() {
    return outbox.relay(sink);
  }

  @Override
  public void close() {
    sink.close();
  }

  private Envelope outgoing(Envelope message) {
    return message.toBuilder().topic("").id(keepsIds ? message.id().orElse(null) : null).build();
  }
}
