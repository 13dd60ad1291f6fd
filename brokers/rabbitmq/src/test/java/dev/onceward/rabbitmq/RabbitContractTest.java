package dev.onceward.rabbitmq;

import dev.onceward.contract.BrokerContract;

class RabbitContractTest extends BrokerContract {
  RabbitContractTest() {
    super(new RabbitBroker());
  }
}
