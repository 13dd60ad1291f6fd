package dev.onceward.rocketmq;

import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Failures;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.remoting.RPCHook;

/** The client's settings, under RocketMQ's own names. One map serves a source and a sink. */
final class Settings {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "accessKey", "",
          "secretKey", "",
          "securityToken", "",
          "useTLS", "false",
          "mqClientApiTimeout", "5000",
          "heartbeatBrokerInterval", "1000",
          "pullBatchSize", "32",
          "maxMessageSize", "4194304",
          "defaultTopicQueueNums", "4");

  private static final Map<String, String> REFUSED =
      Map.of(
          "autoCommit", "a message must be settled before its offset is committed.",
          "messageModel", "a broadcasting group keeps no offsets on the broker.",
          "consumeFromWhere", "a new group starts at the earliest message, or with fromLatest().",
          "maxReconsumeTimes", "the processor counts attempts, and sends no message back.",
          "instanceName", "two members of one name would hold the same locks.",
          "namesrvAddr", "the name servers are given as the address.");

  static final Settings NONE = new Settings(Map.of());

  final boolean usesTls;
  final Duration requestTimeout;
  final Duration heartbeat;
  final int pullBatchSize;
  final int maxMessageSize;
  final int newTopicQueues;

  private final Map<String, String> values = new HashMap<>();

  Settings(Map<?, ?> given) {
    given.forEach((name, value) -> values.put(allowed(String.valueOf(name)), value.toString()));
    if (text("accessKey").isEmpty() != text("secretKey").isEmpty()) {
      throw new IllegalArgumentException("The settings accessKey and secretKey need each other.");
    }
    if (!text("useTLS").matches("true|false")) {
      throw Failures.refusedSetting("useTLS", "it must be true or false.");
    }
    usesTls = Boolean.parseBoolean(text("useTLS"));
    // Both must leave time to renew a queue's lock.
    requestTimeout = Duration.ofMillis(number("mqClientApiTimeout", 10_000));
    heartbeat = Duration.ofMillis(number("heartbeatBrokerInterval", 10_000));
    pullBatchSize = number("pullBatchSize", 1024);
    // A broker hangs up on a frame over 16 MiB, which would look like an outage.
    maxMessageSize = number("maxMessageSize", 15 << 20);
    newTopicQueues = number("defaultTopicQueueNums", 1024);
  }

  /** Returns what signs requests, if there is a user. */
  Optional<RPCHook> signer() {
    if (text("accessKey").isEmpty()) {
      return Optional.empty();
    }
    String token = text("securityToken");
    return Optional.of(
        new AclClientRPCHook(
            new SessionCredentials(
                text("accessKey"), text("secretKey"), token.isEmpty() ? null : token)));
  }

  private static String allowed(String name) {
    String why = REFUSED.get(name);
    if (why != null) {
      throw Failures.refusedSetting(name, why);
    }
    if (!DEFAULTS.containsKey(name)) {
      throw Failures.refusedSetting(
          Text.printable(name, 100), "it is none of " + new TreeSet<>(DEFAULTS.keySet()) + ".");
    }
    return name;
  }

  private String text(String name) {
    return values.getOrDefault(name, DEFAULTS.getOrDefault(name, ""));
  }

  private int number(String name, int max) {
    int number = text(name).matches("\\d{1,9}") ? Integer.parseInt(text(name)) : 0;
    if (number < 1 || number > max) {
      throw Failures.refusedSetting(name, "it must be a number from 1 to " + max + ".");
    }
    return number;
  }
}
