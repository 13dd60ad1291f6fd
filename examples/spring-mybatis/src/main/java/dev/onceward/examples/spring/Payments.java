package dev.onceward.examples.spring;

import dev.onceward.spring.Idempotent;
import java.io.IOException;
import org.springframework.stereotype.Service;

/** The same work twice: as it is usually written, and with one more line. */
@Service
class Payments {
  /** Its first delivery fails after the credit, if {@code failsLate}. */
  record Payment(String id, long cents, boolean failsLate) {}

  private final Accounts accounts;

  Payments(Accounts accounts) {
    this.accounts = accounts;
  }

  public void unprotected(Payment payment) throws IOException {
    credit("plain", payment);
  }

  // In your application, @KafkaListener or @RabbitListener stands here too.
  @Idempotent(scope = "payments", key = "#payment.id")
  public void withOnceward(Payment payment) throws IOException {
    credit("safe", payment);
  }

  private void credit(String account, Payment payment) throws IOException {
    accounts.credit(account, payment.cents());
    if (payment.failsLate()) {
      throw new IOException("Something fails after the credit.");
    }
  }
}
