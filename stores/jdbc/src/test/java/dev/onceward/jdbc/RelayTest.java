package dev.onceward.jdbc;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.Envelope;
import dev.onceward.Letter;
import dev.onceward.Processor;
import dev.onceward.Sink;
import dev.onceward.UnavailableException;
import dev.onceward.testkit.internal.Threads;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RelayTest extends OutboxFixture {
  @Test
  void messageStaysUntilTheSinkConfirms() throws SQLException {
    CompletableFuture<Void> offered = new CompletableFuture<>();
    CompletableFuture<Void> confirmed = new CompletableFuture<>();
    commit(messages("a1"));
    Sink silent =
        messages -> {
          offered.complete(null);
          confirmed.join();
        };
    closedAfter(relay(silent).build()).start();
    closedAfter(() -> confirmed.complete(null));

    eventually(() -> assertThat(offered).isDone());
    commit(messages("a2"));
    assertThat(unsent()).isEqualTo(2);
    confirmed.complete(null);
    eventually(() -> assertThat(unsent()).isZero());
  }

  @Test
  void messageThatIsNeverConfirmedIsLeftForTheNextRelayUnderItsId() throws SQLException {
    List<Envelope> sent = messages("a1", "a2");
    List<Envelope> offered = new CopyOnWriteArrayList<>();
    commit(sent);
    Sink timingOut =
        messages -> {
          offered.addAll(messages);
          throw new UnavailableException("No confirmation came.");
        };
    try (Processor first = relay(timingOut).maxAttempts(1).build()) {
      first.start();
      eventually(() -> assertThat(offered).hasSizeGreaterThan(1));
    }
    assertThat(offered).containsOnly(sent.get(0));
    assertThat(unsent()).isEqualTo(2);

    relayAll();
    assertThat(arrived).isEqualTo(sent);
  }

  @Test
  void sinkWhoseProbeFailsPausesTheRelayAndCostsNoAttempt() throws SQLException {
    AtomicInteger failuresLeft = new AtomicInteger(4);
    Sink flaky =
        new Sink() {
          @Override
          public void send(List<Envelope> messages) {
            probe();
            arrived.addAll(messages);
          }

          @Override
          public void probe() {
            if (failuresLeft.getAndDecrement() > 0) {
              throwUndeclared(new IOException("Connection refused."));
            }
          }
        };
    commit(messages("a1"));

    relay(flaky).maxAttempts(1).build().runUntilIdle();
    assertThat(texts(arrived)).containsExactly("a1");
    assertThat(unsent()).isZero();
  }

  @Test
  void refusedMessageDiesAndHoldsOnlyItsKeyUntilItIsReplayed() throws SQLException {
    AtomicBoolean routable = new AtomicBoolean();
    List<Envelope> sent = messages("a1", "a2", "b1", "a3", "b2");
    commit(sent);
    Sink sink =
        messages -> {
          if (!routable.get() && messages.contains(sent.get(1))) {
            throw new IllegalStateException("No route.");
          }
          arrived.addAll(messages);
        };
    closedAfter(relay(sink).maxAttempts(3).build()).start();
    eventually(() -> assertThat(outbox.deadLetters().list(0, 10)).hasSize(1));
    commit(messages("a4", "b3"));
    eventually(() -> assertThat(unsent()).isEqualTo(3));

    assertThat(firstArrivals())
        .isEqualTo(Map.of('a', List.of("a1"), 'b', List.of("b1", "b2", "b3")));
    Letter dead = JdbcQueue.builder(pool).build().deadLetters(scope + ".relay").list(0, 10).get(0);
    assertThat(dead.envelope()).isEqualTo(sent.get(1));
    assertThat(dead.error()).isEqualTo("No route.");
    assertThat(dead.attempts()).isEqualTo(3);

    routable.set(true);
    assertThat(outbox.deadLetters().replay(List.of(dead.id()))).isOne();
    eventually(() -> assertThat(unsent()).isZero());
    assertThat(firstArrivals()).containsEntry('a', List.of("a1", "a2", "a3", "a4"));
  }

  @Test
  void whateverASinkThrowsCostsOnlyThatMessage() throws SQLException {
    commit(messages("a1", "b1", "c1"));
    Sink sink =
        messages -> {
          if (texts(messages).contains("a1")) {
            throwUndeclared(new IOException("Too large."));
          } else if (texts(messages).contains("b1")) {
            throw new StackOverflowError();
          }
          arrived.addAll(messages);
        };

    relay(sink).maxAttempts(1).build().runUntilIdle();
    assertThat(texts(arrived)).containsExactly("c1");
    assertThat(outbox.deadLetters().list(0, 10))
        .extracting(Letter::error)
        .containsExactly("Too large.", "java.lang.StackOverflowError");
  }

  @Test
  void twoRelaysKeepEachKeyInOrderThoughSendsFailInPart() throws Exception {
    Random random = new Random(7);
    // Like a real broker, it may refuse one message of a list and take the next.
    Sink sink =
        messages -> {
          List<Envelope> taken = messages.stream().filter(m -> random.nextInt(12) > 0).toList();
          arrived.addAll(taken);
          if (taken.size() < messages.size()) {
            throw new IllegalStateException("Refused.");
          }
        };
    for (int i = 0; i < 2; i++) {
      Processor.Builder relay =
          JdbcOutbox.builder(pool, scope).pollInterval(BRIEF).build().relay(sink);
      closedAfter(relay.backoff(BRIEF, BRIEF).maxAttempts(100).workers(2).batchSize(4).build())
          .start();
    }
    List<String> texts =
        IntStream.range(0, 80).mapToObj(i -> "abcde".charAt(i % 5) + "" + i).toList();
    for (int i = 0; i < texts.size(); i += 8) {
      commit(messages(texts.subList(i, i + 8).toArray(String[]::new)));
    }

    eventually(() -> assertThat(unsent()).isZero());
    assertThat(firstArrivals()).isEqualTo(byKey(texts));
  }

  @Test
  void rivalSendersThatUpdateTheEntityFirstAreRelayedInTheOrderOfTheirUpdates() throws Exception {
    closedAfter(relay(arrived::addAll).build()).start();
    AtomicInteger version = new AtomicInteger();
    Threads.race(
        3,
        thread ->
            () -> {
              for (int i = 0; i < 8; i++) {
                try (Connection connection = pool.getConnection()) {
                  connection.setAutoCommit(false);
                  Effects.credit(connection, 0);
                  outbox.send(connection, messages("a" + version.getAndIncrement()));
                  connection.commit();
                }
              }
              return null;
            });
    awaitArrived(Effects.ids("a", 24).toArray(String[]::new));
  }

  /** Returns what a receiver's inbox would let through. */
  private Map<Character, List<String>> firstArrivals() {
    return byKey(texts(arrived.stream().distinct().toList()));
  }

  private static Map<Character, List<String>> byKey(List<String> texts) {
    return texts.stream().collect(groupingBy(text -> text.charAt(0)));
  }

  /** Throws as a sink written in Kotlin or Scala can. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> void throwUndeclared(Exception checked) throws E {
    throw (E) checked;
  }
}
