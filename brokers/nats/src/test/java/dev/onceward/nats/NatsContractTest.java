package dev.onceward.nats;

import dev.onceward.contract.BrokerContract;

class NatsContractTest extends BrokerContract {
  NatsContractTest() {
    super(new NatsBroker());
  }
}
