package dev.onceward.examples.spring;

import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;

class PaymentsApplicationTest {
  @Test
  void eachPaymentIsCreditedOnce() {
    assertThat(PaymentsApplication.run()).isTrue();
  }
}
