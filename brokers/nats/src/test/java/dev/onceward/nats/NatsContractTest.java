package dev.onceward.nats;

import dev.onceward.testkit.broker.BrokerContract;

class NatsContractTest extends BrokerContract {
  NatsContractTest() {
    super(new NatsBroker());
  }
}
