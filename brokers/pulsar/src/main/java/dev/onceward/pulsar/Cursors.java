package dev.onceward.pulsar;

import dev.onceward.OncewardException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.impl.ConsumerImpl;
import org.apache.pulsar.client.impl.MultiTopicsConsumerImpl;

/**
 * Asks the broker how far a subscription is acknowledged, by all of its consumers. The broker tells
 * that along with a partition's last message id, but the client's API leaves it out. The only other
 * way is the admin API, which needs another address and more rights.
 */
final class Cursors {
  private Cursors() {}

  /** Asks about each partition of the consumer's topic. */
  static List<CompletableFuture<?>> ask(Consumer<byte[]> consumer) {
    List<ConsumerImpl<byte[]>> partitions =
        consumer instanceof MultiTopicsConsumerImpl<byte[]> all
            ? all.getConsumers()
            : List.of((ConsumerImpl<byte[]>) consumer);
    return partitions.stream()
        .<CompletableFuture<?>>map(partition -> partition.internalGetLastMessageIdAsync())
        .toList();
  }

  /** Returns whether an answer says that all of its partition is acknowledged. */
  static boolean isAtEnd(Object answer) {
    MessageIdAdv last = read(answer, "lastMessageId");
    MessageIdAdv acknowledged = read(answer, "markDeletePosition");
    return last.getEntryId() < 0
        || acknowledged.getLedgerId() > last.getLedgerId()
        || (acknowledged.getLedgerId() == last.getLedgerId()
            && acknowledged.getEntryId() >= last.getEntryId());
  }

  private static MessageIdAdv read(Object answer, String name) {
    try {
      Field field = answer.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return (MessageIdAdv) field.get(answer);
    } catch (ReflectiveOperationException e) {
      throw new OncewardException(
          "This version of Pulsar's client cannot tell whether a subscription has caught up.", e);
    }
  }
}
