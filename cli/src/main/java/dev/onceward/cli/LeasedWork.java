package dev.onceward.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.Envelope;
import dev.onceward.Key;
import dev.onceward.LeasedInbox;
import dev.onceward.Sink;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Backoff;
import dev.onceward.internal.KeyText;
import dev.onceward.internal.Sha256;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/** Prints or sends each fresh message while it holds a lease on its key. */
final class LeasedWork implements Work {
  private static final Backoff PROBES = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));

  private final Plan plan;
  private final Store store;
  private final LeaseOptions options;
  private final Endpoint target;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private volatile boolean sinkWasDown;

  LeasedWork(Plan plan, Store store, LeaseOptions options, Terminal terminal) {
    this.plan = plan;
    this.store = store;
    this.options = options;
    this.target = Objects.requireNonNullElse(plan.target(), new FileEndpoint(null, terminal));
  }

  @Override
  public Session open() throws IOException {
    LeasedInbox inbox =
        options
            .applyTo(plan.retention().applyTo(LeasedInbox.builder(store.leases(), plan.name())))
            .build();
    closers.push(inbox::close);
    Sink sink = target.sink(store);
    closers.push(sink::close);
    return (consumer, runner, leftovers) ->
        runner.run(
            target
                .feeding(consumer)
                .each(
                    inbox,
                    (lease, message) -> send(sink, plan.outgoing(message, idOf(lease.key())))),
            plan.running().untilIdle);
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  private void send(Sink sink, Envelope message) {
    // In hold mode each failed send is a doubt, so an outage would turn the whole feed into doubts.
    for (int failures = 1; options.hold && sinkWasDown; failures++) {
      try {
        sink.probe();
        sinkWasDown = false;
      } catch (UnavailableException e) {
        PROBES.sleepAfter(failures);
      }
    }
    try {
      sink.send(message);
    } catch (UnavailableException e) {
      sinkWasDown = true;
      throw e;
    }
  }

  /** No outbox remembers a new id here, so it is made from the key, to be the same in every run. */
  private String idOf(Key key) {
    return Sha256.hex((plan.name() + "\n" + KeyText.whole(key)).getBytes(UTF_8)).substring(0, 32);
  }
}
