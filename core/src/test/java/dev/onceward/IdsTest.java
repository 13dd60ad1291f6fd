package dev.onceward;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.uuid.NoArgGenerator;
import com.fasterxml.uuid.UUIDClock;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdsTest {
  @Test
  void newMessageHasAVersion7Id() {
    assertThat(UUID.fromString(Envelope.of("{}").id().orElseThrow()).version()).isEqualTo(7);
  }

  @Test
  void uuidsDoNotRepeatWhenTheClockKeepsSteppingBack() {
    NoArgGenerator generator =
        Ids.uuidGenerator(
            new UUIDClock() {
              private int reads;

              @Override
              public long currentTimeMillis() {
                return 1_800_000_000_000L - (reads++ / 3) % 2;
              }
            });

    assertThat(Stream.generate(generator::generate).limit(20_000).toList()).doesNotHaveDuplicates();
  }
}
