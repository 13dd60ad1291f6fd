package dev.onceward.pulsar;

import dev.onceward.contract.BrokerContract;

class PulsarContractTest extends BrokerContract {
  PulsarContractTest() {
    super(new PulsarBroker());
  }
}
