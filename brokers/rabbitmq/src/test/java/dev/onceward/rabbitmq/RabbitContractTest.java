package dev.onceward.rabbitmq;

import dev.onceward.testkit.broker.BrokerContract;

class RabbitContractTest extends BrokerContract {
  RabbitContractTest() {
    super(new RabbitBroker());
  }
}
