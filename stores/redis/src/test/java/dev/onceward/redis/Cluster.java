package dev.onceward.redis;

import static dev.onceward.testkit.internal.Patience.patiently;

import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testkit.internal.Threads;
import dev.onceward.testservers.RedisServer;
import io.lettuce.core.MigrateArgs;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** This JVM's Redis Cluster of three nodes. */
final class Cluster {
  private static final int SLOTS = 16_384;

  private static final class Holder {
    static final Cluster SHARED = new Cluster();
  }

  private final List<RedisServer> servers = new ArrayList<>();
  private final List<RedisCommands<String, String>> nodes = new ArrayList<>();
  private final Map<Integer, Integer> moved = new HashMap<>();
  private final AtomicInteger moves = new AtomicInteger();

  private Cluster() {
    List<Integer> busPorts = List.of(Loopback.freePort(), Loopback.freePort(), Loopback.freePort());
    for (int n = 0; n < 3; n++) {
      int node = n;
      servers.add(
          RedisServer.start(
              "cluster-enabled yes",
              "cluster-port " + busPorts.get(n),
              "cluster-node-timeout 60000",
              "cluster-allow-replica-migration no"));
      // Keys hold raw bytes, which this charset leaves as they are.
      nodes.add(
          Admin.CLIENT
              .connect(
                  new StringCodec(StandardCharsets.ISO_8859_1),
                  RedisURI.create(servers.get(n).url()))
              .sync());
      nodes
          .get(n)
          .clusterAddSlots(
              IntStream.range(0, SLOTS).filter(slot -> firstOwner(slot) == node).toArray());
      nodes.get(n).clusterSetConfigEpoch(n + 1);
    }
    for (int n = 1; n < 3; n++) {
      for (int earlier = 0; earlier < n; earlier++) {
        // The client's own method cannot name the bus port.
        nodes
            .get(n)
            .dispatch(
                CommandType.CLUSTER,
                new StatusOutput<>(StringCodec.UTF8),
                new CommandArgs<>(StringCodec.UTF8)
                    .add("MEET")
                    .add(Loopback.HOST)
                    .add(servers.get(earlier).port())
                    .add(busPorts.get(earlier)));
      }
    }
    patiently()
        .until(
            () -> nodes.stream().allMatch(node -> node.clusterInfo().contains("cluster_state:ok")));
  }

  static Cluster shared() {
    return Holder.SHARED;
  }

  String url() {
    return servers.get(0).url();
  }

  int moves() {
    return moves.get();
  }

  /** Moves the slots of random keys to other nodes, until the result is closed. */
  AutoCloseable keepMovingSlots() {
    AtomicBoolean stop = new AtomicBoolean();
    Future<Boolean> mover =
        Threads.start(
            () -> {
              patiently()
                  .forever()
                  .pollInterval(Duration.ofMillis(20))
                  .until(() -> moveOne() && stop.get());
              return true;
            });
    return () -> {
      stop.set(true);
      mover.get();
    };
  }

  private synchronized boolean moveOne() {
    String key = nodes.get(ThreadLocalRandom.current().nextInt(3)).randomkey();
    if (key != null) {
      int slot = SlotHash.getSlot(key.getBytes(StandardCharsets.ISO_8859_1));
      int from = moved.getOrDefault(slot, firstOwner(slot));
      move(slot, from, (from + 1) % 3);
    }
    return true;
  }

  private void move(int slot, int from, int to) {
    String target = nodes.get(to).clusterMyId();
    nodes.get(to).clusterSetSlotImporting(slot, nodes.get(from).clusterMyId());
    nodes.get(from).clusterSetSlotMigrating(slot, target);
    for (List<String> keys = nodes.get(from).clusterGetKeysInSlot(slot, 20);
        !keys.isEmpty();
        keys = nodes.get(from).clusterGetKeysInSlot(slot, 20)) {
      nodes
          .get(from)
          .migrate(
              Loopback.HOST, servers.get(to).port(), 0, 60_000, MigrateArgs.Builder.keys(keys));
    }
    for (int node : List.of(to, from, 3 - to - from)) {
      nodes.get(node).clusterSetSlotNode(slot, target);
    }
    // A stale view that is still on its way would give the slot back during its next move.
    long epoch =
        Long.parseLong(
            nodes.get(to).clusterInfo().replaceFirst("(?s).*cluster_my_epoch:(\\d+).*", "$1"));
    patiently()
        .pollInterval(Duration.ofMillis(2))
        .until(
            () ->
                nodes.stream()
                    .allMatch(
                        node ->
                            Long.parseLong(
                                    node.clusterInfo()
                                        .replaceFirst("(?s).*cluster_current_epoch:(\\d+).*", "$1"))
                                >= epoch));
    moved.put(slot, to);
    moves.incrementAndGet();
  }

  private static int firstOwner(int slot) {
    return slot * 3 / SLOTS;
  }
}
