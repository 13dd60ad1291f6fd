package dev.onceward.torture;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TortureTest {
  @Test
  @Timeout(value = 6, unit = TimeUnit.MINUTES)
  void quickRunLosesAndDoublesNothingAndCatchesEveryControl() throws Exception {
    try (Round round =
        new Round(
            new Plan(
                Broker.KAFKA,
                Store.POSTGRESQL,
                Torture.QUICK_MESSAGES,
                Torture.QUICK_FAULTS,
                false),
            1)) {
      List<Score> scores = round.run();
      Score.table(scores).forEach(System.out::println);
      assertThat(scores)
          .hasSize(Subject.values().length)
          .allSatisfy(
              score -> {
                assertThat(score.complaint()).isEmpty();
                assertThat(score.json(1)).contains("\"messages\":4000,\"faults\":11,");
              });
    }
  }
}
