package dev.onceward.kafka;

import dev.onceward.testkit.broker.BrokerContract;

final class KafkaContractTest extends BrokerContract {
  KafkaContractTest() {
    super(new KafkaBroker());
  }
}
