package dev.onceward;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PayloadKeyTest {
  @Test
  void digestMatchesItsGoldenVectors() {
    assertThat(key("{}"))
        .isEqualTo(Key.of("38f5dd15750a0e7b43c56e8bb0648bbbc0f59700344f2e91e46c00c5dad6ad6e"));
    assertThat(key("{\"id\":\"pay-42\",\"amount\":12.50}"))
        .isEqualTo(Key.of("bad73cf1607a6bf44d8b78e975e77b47c6d61eb251550f88f93df8b76719fec5"));
    assertThat(key("[null,true,false,-0.0,-100,\"é\\u0000😀\",[{\"a\":{}}]]"))
        .isEqualTo(Key.of("cdd506676b1758f34dd0bdfc0ed68c39345f54949d4272669b4398164fb001b4"));
    assertThat(key("hello"))
        .isEqualTo(Key.of("0f241d3167164c2dae9a50c7e50e70e3cd9ea79d86bd08ba6d1b669a1057cee7"));
  }

  @Test
  void fieldOrderSpacesAndNumberSpellingMakeNoDifference() {
    assertThat(key("{\"a\":1,\"b\":\"é\"}")).isEqualTo(key(" { \"b\" : \"\\u00e9\",\n\"a\":1.0 }"));
    assertThat(key("1e99999999999")).isEqualTo(key("10e99999999998"));
  }

  @Test
  void everyDifferenceInContentCounts() {
    assertThat(
            Stream.of(
                    "9007199254740992",
                    "9007199254740993",
                    "\"9007199254740993\"",
                    "0.1",
                    "0.10000000000000001",
                    "\"\\ud800\"",
                    "\"\\ud801\"",
                    "\"?\"",
                    "\"" + "a".repeat(999) + "b\"",
                    "\"" + "a".repeat(999) + "c\"",
                    "{\"a\":1,\"a\":2}",
                    "{\"a\":2,\"a\":1}",
                    "null",
                    "n",
                    "Jn",
                    "n ")
                .map(PayloadKeyTest::key))
        .doesNotHaveDuplicates();
  }

  @Property(seed = "1", tries = 20)
  void keysAreEqualJustIfValuesAre(@ForAll long seed) {
    RandomJson json = new RandomJson(seed);
    Map<Key, Object> seen = new HashMap<>();
    for (int i = 0; i < 300; i++) {
      Object value = json.value(3);
      Key key = key(json.spell(value));
      assertThat(key(json.spell(value))).isEqualTo(key);
      assertThat(seen.computeIfAbsent(key, k -> value)).isEqualTo(value);
    }
  }

  @Test
  void emptyBodyHasNoKey() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key(""))
        .withMessage("Key \"@payload\" is missing in the message. Its body is empty.");
  }

  @Test
  void bodyPastALimitHasNoKey() {
    assertThat(key("[".repeat(500) + "]".repeat(500))).isNotEqualTo(key(object(250_000)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key("[".repeat(501) + "]".repeat(501)))
        .withMessageContaining("deeper than the limit of 500");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key(object(250_001)))
        .withMessageContaining("more fields than the limit of 250000");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key("1".repeat(1001)))
        .withMessageContaining("1000 digits");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key("{\"" + "n".repeat(50_001) + "\":1}"))
        .withMessageContaining("50000 characters");
  }

  private static String object(int fields) {
    return IntStream.range(0, fields)
        .mapToObj(i -> "\"" + i + "\":0")
        .collect(joining(",", "{", "}"));
  }

  private static Key key(String body) {
    return Keys.payload().keyOf(Envelope.builder().text(body).build());
  }
}
