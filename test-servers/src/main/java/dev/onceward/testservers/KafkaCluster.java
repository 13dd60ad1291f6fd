package dev.onceward.testservers;

import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testkit.internal.Threads;
import dev.onceward.testkit.internal.Workspace;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * Three Kafka nodes, each a broker and a controller. Every topic has three replicas, and needs two.
 */
public final class KafkaCluster implements AutoCloseable {
  private static final int NODES = 3;

  private final List<Workspace> workspaces = new CopyOnWriteArrayList<>();
  private final List<String> addresses = addresses();
  private final List<String> controllers = addresses();
  private final List<ServerProcess> nodes;

  /** Starts them together, since none is ready before most are. */
  public KafkaCluster() throws Exception {
    nodes = Threads.race(NODES, id -> () -> start(id));
  }

  public String address() {
    return String.join(",", addresses);
  }

  public ServerProcess node(int id) {
    return nodes.get(id);
  }

  @Override
  public void close() {
    workspaces.forEach(Workspace::close);
  }

  private ServerProcess start(int id) {
    Workspace workspace = Workspace.create("kafka-" + id);
    workspaces.add(workspace);
    return KafkaServer.start(
        workspace,
        id,
        """
        node.id=%s
        controller.quorum.voters=0@%s,1@%s,2@%s
        listeners=PLAINTEXT://%s,CONTROLLER://%s
        advertised.listeners=PLAINTEXT://%5$s
        default.replication.factor=3
        offsets.topic.replication.factor=3
        min.insync.replicas=2
        broker.session.timeout.ms=3000
        """
            .formatted(
                id,
                controllers.get(0),
                controllers.get(1),
                controllers.get(2),
                addresses.get(id),
                controllers.get(id)));
  }

  private static List<String> addresses() {
    return Stream.generate(() -> Loopback.HOST + ":" + Loopback.freePort()).limit(NODES).toList();
  }
}
