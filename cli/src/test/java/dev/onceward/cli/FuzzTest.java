package dev.onceward.cli;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A quick and seeded run of the fuzz targets. scripts/fuzz is the long one, guided by coverage. */
class FuzzTest {
  @ParameterizedTest
  @EnumSource
  void splicedAndDamagedInputsAreReadRightOrRefused(FuzzTarget target) {
    Random random = new Random(1);
    List<byte[]> seeds = target.seeds();
    seeds.forEach(target::check);
    for (int i = 0; i < 300; i++) {
      byte[] front = seeds.get(random.nextInt(seeds.size()));
      byte[] back = seeds.get(random.nextInt(seeds.size()));
      ByteArrayOutputStream spliced = new ByteArrayOutputStream();
      spliced.write(front, 0, random.nextInt(front.length + 1));
      if (random.nextBoolean()) {
        spliced.write(random.nextInt(256));
      }
      int from = random.nextInt(back.length + 1);
      spliced.write(back, from, back.length - from);
      byte[] input = spliced.toByteArray();
      assertThatCode(() -> target.check(input))
          .as(HexFormat.of().formatHex(input))
          .doesNotThrowAnyException();
    }
  }
}
