package dev.onceward.rabbitmq;

import dev.onceward.contract.BrokerContract;
import java.util.Map;

class ClassicQueueContractTest extends BrokerContract {
  /** RabbitMQ with classic queues. */
  public static final class Classic extends RabbitBroker {
    @Override
    Map<String, String> settings() {
      return Map.of("queue.x-queue-type", "classic");
    }
  }

  ClassicQueueContractTest() {
    super(new Classic());
  }
}
