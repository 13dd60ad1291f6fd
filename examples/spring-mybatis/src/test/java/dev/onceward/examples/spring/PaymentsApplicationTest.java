package dev.onceward.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaymentsApplicationTest {
  @Test
  void eachPaymentIsCreditedOnce() {
    assertThat(PaymentsApplication.run()).isTrue();
  }
}
