package dev.onceward.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.OncewardException;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Backoff;
import dev.onceward.internal.Deadline;
import io.lettuce.core.RedisException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.async.RedisAdvancedClusterAsyncCommands;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs scripts, and turns every way in which that can fail into one of our exceptions. */
public final class Redis implements AutoCloseable {
  public static final String DEFAULT_PREFIX = "onceward:";

  private static final Backoff MOMENT = new Backoff(Duration.ofMillis(5), Duration.ofMillis(200));

  /** The keys and arguments of one run of a script. All its keys share one hash tag. */
  record Call(List<byte[]> keys, List<byte[]> args) {
    /** Takes bytes as they are, and anything else by its text. */
    static Call of(List<?> keys, Object... args) {
      return new Call(
          keys.stream().map(Redis::bytes).toList(), Stream.of(args).map(Redis::bytes).toList());
    }
  }

  private final Link link;
  private final String prefix;
  private final Duration timeout;
  private final int replicas;
  private final AtomicBoolean closed = new AtomicBoolean();

  public Redis(Link link, String prefix, Duration timeout, int replicas) {
    this.link = link;
    this.prefix = prefix;
    this.timeout = timeout;
    this.replicas = replicas;
  }

  public static String requirePrefix(String prefix) {
    if (!prefix.matches("[\\w.:-]{1,100}")) {
      throw new IllegalArgumentException(
          "A key prefix is 1 to 100 ASCII letters, digits, or any of _.:-");
    }
    return prefix;
  }

  /** Returns the start of the keys that share the hash tag of one kind and one user's name. */
  String tagged(String kind, String name) {
    return prefix + "{" + kind + ":" + URLEncoder.encode(name, UTF_8) + "}:";
  }

  /** Returns a key that has no hash tag. */
  String key(String name) {
    return prefix + name;
  }

  String label() {
    return link.label();
  }

  boolean isCluster() {
    return link.commands() instanceof RedisAdvancedClusterAsyncCommands;
  }

  boolean waitsForReplicas() {
    return replicas > 0;
  }

  /** Runs a script that returns an array: of Longs, byte arrays, nulls and such arrays. */
  List<Object> run(Script script, Call call) {
    return run(script, List.of(call)).get(0);
  }

  /** Runs a script several times in one round trip, in no particular order. */
  List<List<Object>> run(Script script, List<Call> calls) {
    Deadline deadline = Deadline.after(timeout);
    List<Future<List<Object>>> sent =
        calls.stream().map(call -> send(script, call, false)).toList();
    List<List<Object>> answers = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      answers.add(answer(script, calls.get(i), sent.get(i), deadline));
    }
    if (script.writes && replicas > 0) {
      awaitReplicas();
    }
    return answers;
  }

  /** Asks every primary. */
  <T> List<T> onPrimaries(Function<RedisClusterAsyncCommands<byte[], byte[]>, Future<T>> command) {
    try {
      Deadline deadline = Deadline.after(timeout);
      List<Future<T>> sent = link.primaries().get().stream().map(command).toList();
      return sent.stream().map(answer -> await(answer, deadline)).toList();
    } catch (RedisException e) {
      throw Faults.of(label(), e);
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      link.closer().run();
    }
  }

  static byte[] bytes(Object value) {
    return value instanceof byte[] raw ? raw : value.toString().getBytes(UTF_8);
  }

  static String text(Object answer) {
    return new String((byte[]) answer, UTF_8);
  }

  private List<Object> answer(
      Script script, Call call, Future<List<Object>> first, Deadline deadline) {
    Future<List<Object>> sent = first;
    for (int failures = 1; ; failures++) {
      try {
        return await(sent, deadline);
      } catch (RedisException e) {
        boolean forgotten = Faults.code(e).equals("NOSCRIPT");
        if (!forgotten && (!Faults.isMomentary(e) || deadline.hasPassed())) {
          throw Faults.of(label(), e);
        }
        if (!forgotten) {
          MOMENT.sleepAfter(failures);
        }
        sent = send(script, call, forgotten);
      }
    }
  }

  private Future<List<Object>> send(Script script, Call call, boolean withSource) {
    if (closed.get()) {
      throw new IllegalStateException("The Redis store is closed.");
    }
    byte[][] keys = call.keys.toArray(byte[][]::new);
    byte[][] args = call.args.toArray(byte[][]::new);
    try {
      return withSource
          ? link.commands().eval(script.source, ScriptOutputType.MULTI, keys, args)
          : link.commands().evalsha(script.digest, ScriptOutputType.MULTI, keys, args);
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * WAIT counts for the writes of its own connection, and reports a shortfall only by its count.
   */
  private void awaitReplicas() {
    long millis = Math.max(1, timeout.toMillis() / 2);
    long fewest =
        Collections.min(onPrimaries(primary -> primary.waitForReplication(replicas, millis)));
    if (fewest < replicas) {
      throw new UnavailableException(
          "%s: only %d of %d replicas confirmed a write.".formatted(label(), fewest, replicas));
    }
  }

  private <T> T await(Future<T> answer, Deadline deadline) {
    try {
      return answer.get(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RedisException own ? own : new RedisException(e.getCause());
    } catch (TimeoutException | CancellationException e) {
      answer.cancel(false); // Or the client would still send it, once it is connected again.
      throw new RedisException("No answer within " + timeout.toMillis() + " ms.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OncewardException("Interrupted while waiting for " + label() + ".", e);
    }
  }
}
