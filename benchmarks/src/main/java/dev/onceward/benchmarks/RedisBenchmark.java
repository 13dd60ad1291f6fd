package dev.onceward.benchmarks;

import dev.onceward.Key;
import dev.onceward.LeasedInbox;
import dev.onceward.redis.RedisStore;
import dev.onceward.testservers.Patience;
import dev.onceward.testservers.RedisServer;
import dev.onceward.testservers.Threads;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Compares the leased inbox with the SETNX that it replaces, in speed and in memory. */
public final class RedisBenchmark {
  private static final int BATCH = 200;
  private static final int ROUNDS = 5;
  private static final int KEYS = Integer.getInteger("keys", 1_000_000);
  private static final Duration WEEK = Duration.ofDays(7);

  /** Settles one batch, and counts the effects that it runs. */
  private interface Subject extends BiConsumer<List<String>, LongAdder> {}

  private final RedisStore store;
  private final RedisCommands<String, String> redis;

  private RedisBenchmark(RedisStore store, RedisCommands<String, String> redis) {
    this.store = store;
    this.redis = redis;
  }

  public static void main(String[] args) throws Exception {
    try (RedisServer server =
            RedisServer.start("appendfsync everysec", "auto-aof-rewrite-percentage 0");
        RedisClient client = RedisClient.create(server.url());
        RedisStore store = RedisStore.connect(server.url())) {
      RedisBenchmark benchmark = new RedisBenchmark(store, client.connect().sync());
      System.out.println("Redis " + benchmark.info("redis_version"));
      if (!List.of(args).equals(List.of("memory"))) {
        benchmark.speed(4);
        benchmark.speed(1);
      }
      if (!List.of(args).equals(List.of("speed"))) {
        benchmark.memory();
      }
    }
  }

  private void speed(int threads) throws Exception {
    List<Double> plain = new ArrayList<>();
    List<Double> leased = new ArrayList<>();
    for (int round = -1; round < ROUNDS; round++) {
      double one = rate(setnx(), threads * KEYS / 80, threads, true);
      double other = rate(inbox(WEEK), KEYS / 5, threads, true);
      if (round >= 0) { // The first only warms up.
        plain.add(one);
        leased.add(other);
      }
    }
    Collections.sort(plain);
    Collections.sort(leased);
    print(
        "SETNX a message: %,.0f/s (%,.0f to %,.0f)",
        plain.get(ROUNDS / 2), plain.get(0), plain.get(ROUNDS - 1));
    print(
        "Leased batches: %,.0f/s (%,.0f to %,.0f)",
        leased.get(ROUNDS / 2), leased.get(0), leased.get(ROUNDS - 1));
    print("Ratio with %d threads: %.2f", threads, leased.get(ROUNDS / 2) / plain.get(ROUNDS / 2));
  }

  private void memory() throws Exception {
    print(
        "Bytes a key, SETNX, at %,d keys: %.1f",
        KEYS / 10, (double) grown(setnx(), KEYS / 10) / (KEYS / 10.0));
    print("Bytes a key, leased, at %,d keys: %.1f", KEYS, (double) grown(inbox(WEEK), KEYS) / KEYS);
    long full = grown(inbox(Duration.ofSeconds(30)), KEYS);
    long empty = usedMemory() - full;
    // What stays is the list of scopes, and the hash of leases with its last token.
    Patience.patiently().until(() -> redis.dbsize() <= 2);
    print(
        "With a retention of 30 s: %,d bytes when full, %,d after it", full, usedMemory() - empty);
  }

  private Subject setnx() {
    redis.flushall();
    SetArgs once = SetArgs.Builder.nx().ex(WEEK);
    return (batch, effects) ->
        batch.forEach(id -> effects.add(redis.set("seen:" + id, "1", once) == null ? 0 : 1));
  }

  private Subject inbox(Duration retention) {
    redis.flushall();
    LeasedInbox inbox = LeasedInbox.builder(store, "seen").retention(retention).build();
    return (batch, effects) -> inbox.onceEach(batch, Key::of, (lease, id) -> effects.increment());
  }

  private long grown(Subject subject, int keys) throws Exception {
    long before = usedMemory();
    rate(subject, keys, 4, false);
    return usedMemory() - before;
  }

  /**
   * Returns the messages a second. With duplicates, every tenth repeats an earlier one of its
   * thread.
   */
  private static double rate(Subject subject, int messages, int threads, boolean duplicates)
      throws Exception {
    List<List<String>> feeds =
        IntStream.range(0, threads)
            .mapToObj(thread -> feed(thread, messages / threads, duplicates))
            .toList();
    LongAdder effects = new LongAdder();
    long start = System.nanoTime();
    Threads.race(
        threads,
        thread ->
            () -> {
              List<String> feed = feeds.get(thread);
              for (int from = 0; from < feed.size(); from += BATCH) {
                subject.accept(feed.subList(from, Math.min(feed.size(), from + BATCH)), effects);
              }
              return true;
            });
    double rate = messages * 1e9 / (double) (System.nanoTime() - start);
    long expected = feeds.stream().mapToLong(feed -> Set.copyOf(feed).size()).sum();
    if (effects.sum() != expected) {
      throw new IllegalStateException(
          "Wrong result: " + effects + " effects for " + expected + " keys.");
    }
    return rate;
  }

  private static List<String> feed(int seed, int size, boolean duplicates) {
    Random random = new Random(seed);
    List<String> ids = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      ids.add(
          duplicates && i % 10 == 9
              ? ids.get(random.nextInt(i))
              : new UUID(random.nextLong(), random.nextLong()).toString());
    }
    return ids;
  }

  /** Leaves out the buffers of the append-only file, which come and go. */
  private long usedMemory() {
    String all = redis.info("memory");
    return Long.parseLong(field(all, "used_memory"))
        - Long.parseLong(field(all, "mem_not_counted_for_evict"));
  }

  private String info(String name) {
    return field(redis.info(), name);
  }

  private static String field(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .findFirst()
        .orElseThrow()
        .substring(name.length() + 1);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
