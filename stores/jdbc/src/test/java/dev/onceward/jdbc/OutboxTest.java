package dev.onceward.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.onceward.Envelope;
import dev.onceward.Key;
import dev.onceward.testkit.internal.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class OutboxTest extends OutboxFixture {
  @Test
  void messageArrivesWholeUnderTheIdThatSendReturned() throws SQLException {
    Envelope unnamed =
        Envelope.builder().topic("订单").orderKey("k").header("h", "'").body(new byte[] {0}).build();
    Envelope named = Envelope.builder().id("mine").body(null).build();
    Envelope elsewhere = named.toBuilder().topic("audit").build();
    Connection connection = transaction();
    String id = outbox.send(connection, unnamed);
    assertThat(outbox.send(connection, List.of(named, elsewhere))).containsExactly("mine", "mine");
    connection.commit();

    relayAll();
    assertThat(UUID.fromString(id).version()).isEqualTo(7);
    assertThat(arrived).containsExactly(unnamed.toBuilder().id(id).build(), named, elsewhere);
    assertThat(unsent()).isZero();
  }

  @Test
  void sendOutsideATransactionIsRefused() throws SQLException {
    Connection connection = closedAfter(pool.getConnection());
    assertThatIllegalStateException()
        .isThrownBy(() -> outbox.send(connection, messages("a1")))
        .withMessageContaining("autocommit");
    assertThat(unsent()).isZero();
  }

  @Test
  void rolledBackMessageIsNotSentAndHoldsNothingBack() throws SQLException {
    Connection connection = transaction();
    outbox.send(connection, messages("a1"));
    connection.rollback();
    commit(messages("a2"));

    relayAll();
    assertThat(texts(arrived)).containsExactly("a2");
  }

  @Test
  void messageThatNoRelayCouldSendIsRefusedWithItsWholeList() throws SQLException {
    Connection connection = transaction();
    for (Envelope.Builder bad :
        List.of(
            Envelope.builder().id(" "),
            Envelope.builder().id("\ud800"),
            Envelope.builder().body(new byte[Envelope.MAX_BODY_BYTES + 1]))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> outbox.send(connection, List.of(Envelope.of("good"), bad.build())))
          .withMessageStartingWith("The message's");
    }
    connection.commit();
    assertThat(unsent()).isZero();
  }

  @Test
  void effectSendsOncePerKeyAndOnlyIfItCommits() {
    List<String> batch = List.of("a1", "a1", "a2", "a3", "a4");
    batchFailure(
        () ->
            inbox.onceEach(
                batch,
                Key::of,
                (connection, text) -> {
                  outbox.send(connection, messages(text));
                  if (text.equals("a3")) {
                    throw new SQLException("Out of stock.");
                  }
                }));
    relayAll();
    assertThat(texts(arrived)).containsExactly("a1", "a2");

    inbox.onceEach(batch, Key::of, (connection, text) -> outbox.send(connection, messages(text)));
    relayAll();
    assertThat(texts(arrived)).containsExactly("a1", "a2", "a3", "a4");
  }

  @Test
  void joinedEffectSendsOnlyIfItsCallerCommits() throws SQLException {
    Connection connection = transaction();
    inbox.in(connection).once(KEY, joined -> outbox.send(joined, messages("a1")));
    connection.rollback();
    inbox.in(connection).once(KEY, joined -> outbox.send(joined, messages("a2")));
    connection.commit();

    relayAll();
    assertThat(texts(arrived)).containsExactly("a2");
  }

  @Test
  void messageThatCommitsAfterALaterRowIsStillSent() throws Exception {
    Connection slow = transaction();
    outbox.send(slow, messages("a1"));
    if (target == Target.SQLITE) {
      // One writer at a time: the later sender waits, so its row cannot commit first.
      var later = Threads.start(() -> inbox.once(KEY, c -> outbox.send(c, messages("b1"))));
      Threads.assertWaiting(later);
      slow.commit();
      later.get();
      relayAll();
      assertThat(texts(arrived)).containsExactly("a1", "b1");
    } else {
      closedAfter(relay(arrived::addAll).build()).start();
      commit(messages("b1"));
      eventually(() -> assertThat(unsent()).isZero());
      slow.commit();
      awaitArrived("b1", "a1");
    }
  }
}
