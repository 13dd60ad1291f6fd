package dev.onceward.cli;

import dev.onceward.Envelope;
import dev.onceward.KeyRule;
import dev.onceward.MessageEffect;
import dev.onceward.Processor;
import dev.onceward.Source;
import dev.onceward.internal.Text;
import dev.onceward.jdbc.JdbcInbox;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "consume",
    description = "Apply each message of a feed once, however often it or the feed is repeated.",
    sortOptions = false,
    customSynopsis = "onceward consume SOURCE --name NAME --key PATH... [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  Print the messages that no earlier run has seen:",
      "    onceward consume events.jsonl --name events --key @payload",
      "  Book each payment once:",
      "    onceward consume payments.jsonl --name payments --key id --init init.sql \\",
      "      --sql 'INSERT INTO ledger VALUES (:id, :account, :cents)'",
      "  Pass each fresh order on to another queue, in order for each customer:",
      "    onceward consume queue:orders --name orders --key id \\",
      "      --order-key customer --to queue:shipping --until-idle",
      "  Read a pipe, with a key of two parts, into PostgreSQL:",
      "    gunzip -c lines.gz | onceward consume - --name lines --key order.id \\",
      "      --key lineNo --db jdbc:postgresql://localhost/shop --config db.properties"
    })
final class ConsumeCommand implements Action {
  @Parameters(
      paramLabel = "SOURCE",
      description =
          "A file, - for standard input, queue:NAME, kafka://host:port/topic," + " amqp://host:port/vhost?queue=NAME, rocketmq://host:port/topic," + " pulsar://host:port/topic or nats://host:port/subject. A .json file holds an array or a run of"
              + " values, and any other holds one JSON message a line.")
  String source = "";

  @Option(
      names = "--name",
      required = true,
      paramLabel = "NAME",
      description = "The scope. A key takes effect once under each name.")
  String name = "";

  @Option(
      names = "--key",
      required = true,
      paramLabel = "PATH",
      description =
          "What makes two messages the same: a field (order.id or /order/id), @id, @header:NAME,"
              + " or @payload for the whole content. Repeat it for a key of several parts.")
  List<String> keys = new ArrayList<>();

  @Mixin SqlOptions sql = new SqlOptions();

  @Option(
      names = "--to",
      paramLabel = "SINK",
      description = "Forward each fresh message through the outbox, to a file, -, queue:NAME or a broker.")
  @Nullable String to;

  @Mixin OrderOption order = new OrderOption();

@Option(names = "--ordered", description = "Keep order by the key that each message was sent with. A queue: always does.")
boolean ordered;

@Mixin Subscription subscription = new Subscription();

  @Option(
      names = "--retention",
      paramLabel = "TIME",
      description = "How long keys are remembered: 90s, 30m, 12h, 7d or forever. Default: 7d.")
  String retention = "7d";

  @Mixin RunOptions running = new RunOptions();
  @Mixin Endpoints endpoints = new Endpoints();
  @Mixin CommonOptions common = new CommonOptions();

  private final Terminal terminal;

  ConsumeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public int run() throws IOException, SQLException {
    Text.requireName(name, "--name");
    running.check();
    Retention keep = Retention.parse(retention);
    Endpoint from = endpoints.parse(source, common, terminal);
    Endpoint target = to == null ? null : endpoints.parse(to, common, terminal);
    if (target != null) {
      from.requireOtherThan(target);
    }
    KeyRule rule = KeyOption.parse(keys, from);
    UnaryOperator<Envelope> withOrderKey = order.rule();

    try (Store store = Store.toWorkIn(common, terminal)) {
      SqlWork work = sql.parse(store.address());
      Consumer<Envelope> usable =
          message -> {
            rule.keyOf(withOrderKey.apply(message));
            work.effect().valuesOf(message);
          };
      long size = from instanceof FileEndpoint file ? file.size() : Progress.UNKNOWN_SIZE;
      boolean prints =
          target == null ? !sql.hasStatements() : FileEndpoint.isStandardStream(target);
      try (Source messages =
              from instanceof FileEndpoint
                  ? Preview.of(from.source(store, subscription.of(name)), usable, size == Progress.UNKNOWN_SIZE)
                  : from.source(store, subscription.of(name));
          JdbcInbox inbox = store.inbox(name, keep)) {
        work.prepare(store);
        try (Forwarding forwarding =
                target == null
                    ? null
                    : new Forwarding(store.outbox(name), target.sink(store), keys);
            Runner runner = new Runner(terminal)) {
          Tally tally = new Tally();
          Leftovers leftovers = new Leftovers(terminal);
          try (Progress progress =
              new Progress(terminal, terminal.isInteractive() && !prints, size)) {
            Consumer<Envelope> passed =
                message -> {
                  tally.received.increment();
                  progress.passed(message);
                };
            Processor.Builder consumer =
                Processor.builder(name, new Feed(messages, withOrderKey, passed))
                    .key(rule)
                    .batch(inbox, effect(work, forwarding))
                    .parkIn(store.queue())
                    .maxAttempts(running.maxAttempts)
                    .listener(tally)
                    .listener(leftovers);
            if (ordered || order.isGiven() || from instanceof QueueEndpoint) {
              consumer.ordered();
            }
            process(consumer, forwarding, runner, leftovers);
          }
          List<String> rows = new ArrayList<>();
          if (runner.goesOn()) {
            runner.attempt(() -> rows.addAll(work.reportLines(store, common.json, terminal)));
          }
          Summary.show(rows, terminal, prints && !common.json);
          summary(tally, leftovers).show(terminal, common.json, prints);
          return runner.status(leftovers.isEmpty());
        }
      }
    }
  }

  private MessageEffect<Connection, List<Envelope>> effect(
      SqlWork work, @Nullable Forwarding forwarding) {
    if (forwarding == null) {
      return sql.hasStatements() ? work.effect() : new PrintEffect(terminal);
    }
    return (db, messages) -> {
      work.effect().run(db, messages);
      forwarding.send(db, messages);
    };
  }

  private void process(
      Processor.Builder consumer, @Nullable Forwarding forwarding, Runner runner, Leftovers left) {
    if (forwarding == null) {
      runner.run(consumer, running.untilIdle);
      return;
    }
    Supplier<Processor.Builder> relay =
        () -> forwarding.relay().maxAttempts(running.maxAttempts).listener(left);
    Processor beside = runner.start(relay.get());
    runner.run(consumer, running.untilIdle);
    beside.close();
    runner.run(relay.get(), true);
  }

  private static Summary summary(Tally tally, Leftovers leftovers) {
    return new Summary()
        .with("received", tally.received.sum())
        .with("applied", tally.applied.sum())
        .with("duplicates", tally.duplicates.sum())
        .with(leftovers);
  }
}
