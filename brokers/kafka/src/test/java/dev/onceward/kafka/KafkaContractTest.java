package dev.onceward.kafka;

import dev.onceward.contract.BrokerContract;

final class KafkaContractTest extends BrokerContract {
  KafkaContractTest() {
    super(new KafkaBroker());
  }
}
