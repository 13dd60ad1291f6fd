package dev.onceward.rocketmq;

import dev.onceward.contract.BrokerContract;

class RocketContractTest extends BrokerContract {
  RocketContractTest() {
    super(new RocketBroker());
  }
}
