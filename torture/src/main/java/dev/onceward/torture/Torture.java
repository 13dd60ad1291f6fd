package dev.onceward.torture;

import dev.onceward.internal.Text;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "scripts/torture",
    sortOptions = false,
    description =
        "Moves money through outbox, broker and inbox under faults, and checks what took effect. With no option it is the full run, which takes root to mount a small disk.")
public final class Torture implements Callable<Integer> {
  static final int QUICK_MESSAGES = 4000;
  static final int QUICK_FAULTS = 11;

  private static final List<Plan> FULL =
      List.of(
          new Plan(Broker.KAFKA, Store.POSTGRESQL, 340_000, 110, false),
          new Plan(Broker.KAFKA_CLUSTER, Store.MARIADB, 120_000, 60, false),
          new Plan(Broker.RABBITMQ, Store.MYSQL, 40_000, 60, false),
          new Plan(Broker.PULSAR, Store.REDIS, 130_000, 60, false),
          new Plan(Broker.ROCKETMQ, Store.VALKEY, 60_000, 40, false),
          new Plan(Broker.NATS, Store.SQLITE, 2_000, 20, false),
          new Plan(Broker.KAFKA, Store.H2, 30_000, 50, false),
          new Plan(Broker.KAFKA, Store.POSTGRESQL, 280_000, 100, true));

  @Option(
      names = "--broker",
      description =
          "One round on kafka, kafka-cluster, rabbitmq, rocketmq, pulsar or nats. Default: kafka.")
  @Nullable String broker;

  @Option(
      names = "--store",
      description =
          "One round on postgresql, mysql, mariadb, sqlite, h2, redis or valkey. Default: postgresql.")
  @Nullable String store;

  @Option(
      names = "--seed",
      description =
          "Chooses the transfers and the faults, but not the timing. Default: a random one.")
  long seed = ThreadLocalRandom.current().nextInt(1_000_000);

  @Option(names = "--messages", description = "One round of so many transfers.")
  @Nullable Integer messages;

  @Option(names = "--faults", description = "One round with so many faults.")
  @Nullable Integer faults;

  @Option(
      names = "--small-disk",
      description = "One round in which the store's disk also fills up.")
  boolean smallDisk;

  @Option(names = "--quick", description = "One short round, with each kind of fault.")
  boolean quick;

  @Option(names = "--json", description = "Print a line of JSON for each subject.")
  boolean json;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  /**
   * Ends with 0 if ours are clean and each control is caught, 1 if not, and 2 if it could not run.
   */
  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Torture())
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  System.err.println(
                      failure instanceof IllegalArgumentException ? failure.getMessage() : failure);
                  return 2;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws Exception {
    Map<Subject, Score> totals = new EnumMap<>(Subject.class);
    List<Plan> plans = plans();
    for (Plan plan : plans) {
      System.err.println(plan + ", seed " + seed);
      try (Round round = new Round(plan, seed)) {
        List<Score> scores = round.run();
        scores.forEach(score -> totals.merge(score.subject(), score, Score::plus));
        if (plans.size() > 1) {
          Score.table(scores).forEach(System.err::println);
        }
      }
    }
    (json
            ? totals.values().stream().map(score -> score.json(seed)).toList()
            : Score.table(totals.values()))
        .forEach(System.out::println);
    List<String> complaints =
        totals.values().stream().flatMap(score -> score.complaint().stream()).toList();
    complaints.forEach(System.err::println);
    return complaints.isEmpty() ? 0 : 1;
  }

  private List<Plan> plans() {
    if (!quick
        && !smallDisk
        && Stream.of(broker, store, messages, faults).allMatch(Objects::isNull)) {
      return FULL;
    }
    Broker on = choice(Broker.class, Objects.requireNonNullElse(broker, "kafka"));
    // An ordered NATS consumer has one message in flight.
    int usual = (quick ? QUICK_MESSAGES : 50_000) / (on == Broker.NATS ? 20 : 1);
    return List.of(
        new Plan(
            on,
            choice(Store.class, Objects.requireNonNullElse(store, "postgresql")),
            Objects.requireNonNullElse(messages, usual),
            Objects.requireNonNullElse(faults, quick ? QUICK_FAULTS : 40),
            smallDisk));
  }

  /** Returns a constant's name as options and reports write it. */
  static String nameOf(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static <E extends Enum<E>> E choice(Class<E> type, String name) {
    List<String> names = Stream.of(type.getEnumConstants()).map(Torture::nameOf).toList();
    int index = names.indexOf(name.equals("postgres") ? "postgresql" : name);
    if (index < 0) {
      throw new IllegalArgumentException(
          "\"" + Text.printable(name, 100) + "\" is none of " + String.join(", ", names) + ".");
    }
    return type.getEnumConstants()[index];
  }
}
