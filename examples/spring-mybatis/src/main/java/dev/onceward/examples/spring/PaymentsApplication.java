package dev.onceward.examples.spring;

import dev.onceward.examples.spring.Payments.Payment;
import java.io.IOException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Delivers ten payments of 100 cents three times each. The first delivery of each fails. */
@SpringBootApplication
public class PaymentsApplication {
  private interface Listener {
    void on(Payment payment) throws IOException;
  }

  public static void main(String[] args) {
    System.exit(run() ? 0 : 1);
  }

  static boolean run() {
    try (ConfigurableApplicationContext context =
        SpringApplication.run(PaymentsApplication.class)) {
      Payments payments = context.getBean(Payments.class);
      Accounts accounts = context.getBean(Accounts.class);
      int failures = deliver(payments::unprotected) + deliver(payments::withOnceward);
      System.out.printf(
          "After %d failures, the balance should be 1000.%nunprotected: %d%nwith Onceward: %d%n",
          failures, accounts.balance("plain"), accounts.balance("safe"));
      return accounts.balance("safe") == 1000;
    }
  }

  private static int deliver(Listener listener) {
    int failures = 0;
    for (int delivery = 0; delivery < 30; delivery++) {
      try {
        listener.on(new Payment("pay-" + delivery % 10, 100, delivery < 10));
      } catch (IOException e) {
        failures++; // A broker would not get its acknowledgement, and would deliver it again.
      }
    }
    return failures;
  }
}
