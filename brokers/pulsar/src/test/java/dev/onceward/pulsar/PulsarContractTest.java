package dev.onceward.pulsar;

import dev.onceward.testkit.broker.BrokerContract;

class PulsarContractTest extends BrokerContract {
  PulsarContractTest() {
    super(new PulsarBroker());
  }
}
