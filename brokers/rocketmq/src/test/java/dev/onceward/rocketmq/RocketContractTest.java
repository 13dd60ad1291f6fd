package dev.onceward.rocketmq;

import dev.onceward.testkit.broker.BrokerContract;

class RocketContractTest extends BrokerContract {
  RocketContractTest() {
    super(new RocketBroker());
  }
}
