package dev.onceward.jdbc.internal;

import dev.onceward.internal.ops.QueueStats;
import dev.onceward.internal.ops.RecordStats;
import dev.onceward.internal.ops.ScopeStats;
import dev.onceward.internal.ops.Span;
import dev.onceward.internal.ops.Stub;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Counts what the tables hold. It takes no locks, so it holds up no consumer. */
final class SqlStats {
  /** Of a scope with more records, only the highest keys are read: the newest, if keys rise. */
  private static final long MOST_RECORDS = 2_000_000;

  private static final long SAMPLE = 200_000;
  private static final int STUBS_PER_PAGE = 10_000;

  private record Count(String queue, long state, long rows, long oldest) {}

  private record Bar(int index, long rows, long expired, long newest) {}

  private final Database database;
  private final SqlDialect dialect;
  private final String prefix;
  private final long mostRecords;

  SqlStats(Database database) {
    this(database, MOST_RECORDS);
  }

  SqlStats(Database database, long mostRecords) {
    this.database = database;
    this.dialect = database.dialect();
    this.prefix = database.prefix();
    this.mostRecords = mostRecords;
  }

  List<String> scopeNames() {
    return list(
        database.sql("SELECT scope FROM " + prefix + "scope ORDER BY scope"), row -> row.text(1));
  }

  /** Returns the stored names of the queues that have been read from. */
  List<String> queueNames() {
    return list(
        database.sql("SELECT queue FROM " + prefix + "counter WHERE name = ?", ""),
        row -> row.text(1));
  }

  List<QueueStats> queues() {
    Map<String, List<Count>> counts = new TreeMap<>();
    queueNames().forEach(queue -> counts.put(queue, new ArrayList<>()));
    list(
            database.sql(
                "SELECT queue, state, COUNT(*), "
                    + dialect.now()
                    + " - MIN(since) FROM "
                    + prefix
                    + "queue GROUP BY queue, state"),
            row -> new Count(row.text(1), row.number(2), row.number(3), row.number(4)))
        .forEach(
            count -> counts.computeIfAbsent(count.queue(), first -> new ArrayList<>()).add(count));
    List<QueueStats> all = new ArrayList<>();
    counts.forEach(
        (queue, states) ->
            QueueStats.of(
                    queue,
                    rows(states, Slot.READY),
                    rows(states, Slot.HELD),
                    rows(states, Slot.DEAD),
                    states.stream()
                        .filter(count -> count.state() != Slot.DEAD)
                        .mapToLong(Count::oldest)
                        .max()
                        .orElse(0))
                .ifPresent(all::add));
    return all;
  }

  List<ScopeStats> scopes() {
    Map<String, Long> doubts = new HashMap<>();
    list(
            database.sql(
                "SELECT scope, COUNT(*) FROM "
                    + prefix
                    + "lease WHERE "
                    + LeaseRows.isDoubt(dialect)
                    + " GROUP BY scope"),
            row -> Map.entry(row.text(1), row.number(2)))
        .forEach(count -> doubts.put(count.getKey(), count.getValue()));
    return list(
            database.sql("SELECT scope, swept_at FROM " + prefix + "scope ORDER BY scope"),
            row -> Map.entry(row.text(1), row.number(2)))
        .stream()
        .map(
            scope ->
                new ScopeStats(
                    scope.getKey(),
                    doubts.getOrDefault(scope.getKey(), 0L),
                    sweepLag(scope.getKey(), scope.getValue())))
        .toList();
  }

  RecordStats records(String scope, Span span) {
    RecordStats all =
        records(scope, span, "LIMIT " + (mostRecords + 1), RecordStats.Accuracy.EXACT);
    return all.count() <= mostRecords
        ? all
        : records(
            scope,
            span,
            "ORDER BY scope DESC, route DESC, msg_key DESC LIMIT " + Math.min(SAMPLE, mostRecords),
            RecordStats.Accuracy.AT_LEAST);
  }

  private RecordStats records(
      String scope, Span span, String which, RecordStats.Accuracy accuracy) {
    long now = now();
    String rows =
        "(SELECT done_at, keep_ms FROM %sinbox WHERE scope = ? %s) chosen".formatted(prefix, which);
    String bar =
        "CASE WHEN done_at <= %s THEN %s ELSE (%s - done_at) %s %s END"
            .formatted(
                now - span.length().toMillis(),
                span.bars(),
                now,
                dialect.wholeDivision(),
                span.step().toMillis());
    List<Bar> bars =
        list(
            database.sql(
                "SELECT %s AS bar, COUNT(*), COUNT(CASE WHEN done_at + keep_ms < %s THEN 1 END), MAX(done_at) FROM %s GROUP BY bar"
                    .formatted(bar, now, rows),
                scope),
            row ->
                new Bar(
                    (int) Math.max(0, row.number(1)), row.number(2), row.number(3), row.number(4)));
    long[] flow = new long[span.bars() + 1];
    bars.forEach(one -> flow[one.index()] += one.rows());
    return new RecordStats(
        bars.stream().mapToLong(Bar::rows).sum(),
        bars.stream().mapToLong(Bar::expired).sum(),
        bars.stream()
            .map(Bar::newest)
            .max(Long::compare)
            .map(newest -> Duration.ofMillis(Math.max(0, now - newest))),
        LongStream.of(flow).limit(span.bars()).boxed().toList(),
        accuracy);
  }

  List<Stub> stubs(String queue, boolean dead, long afterId) {
    long now = now();
    return list(
        database
            .sql(
                "SELECT seq, msg_key, SUBSTRING(error, 1, "
                    + Stub.ERROR_BYTES
                    + "), failed_at, safe_until FROM ")
            .add(dead ? new QueueRows(database).by("due") : prefix + "queue")
            .add(" WHERE queue = ? AND seq > ? AND ", queue, afterId)
            .add(dead ? "due_at = 0 AND state = " : "state <> ")
            .add(Slot.DEAD + " ORDER BY seq LIMIT " + STUBS_PER_PAGE),
        row ->
            new Stub(
                row.number(1),
                QueueRows.textOf(row.bytesOrNull(2)).orElse(""),
                QueueRows.textOf(row.bytesOrNull(3)).orElse(""),
                Duration.ofMillis(now - row.number(4)),
                Objects.requireNonNullElse(row.numberOrNull(5), now) < now));
  }

  /** Any one record tells the retention, and so how often a pass should end. */
  private Duration sweepLag(String scope, long sweptAt) {
    return list(
            database.sql(
                "SELECT done_at, keep_ms, "
                    + dialect.now()
                    + " FROM "
                    + prefix
                    + "inbox WHERE scope = ? ORDER BY scope, route, msg_key LIMIT 1",
                scope),
            row ->
                row.numberOrNull(2) == null
                    ? 0
                    : row.number(3)
                        - (sweptAt > 0 ? sweptAt : row.number(1))
                        - Sweeper.periodMillis(row.number(2)))
        .stream()
        .map(lag -> Duration.ofMillis(Math.max(0, lag)))
        .findFirst()
        .orElse(Duration.ZERO);
  }

  private long now() {
    return database.read(database.sql("SELECT " + dialect.now())::number);
  }

  private <T> List<T> list(Sql select, Sql.Mapper<T> mapper) {
    return database.read(connection -> select.list(connection, mapper));
  }

  private static long rows(List<Count> counts, long state) {
    return counts.stream().filter(count -> count.state() == state).mapToLong(Count::rows).sum();
  }
}
