package dev.onceward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  private static final KeyRule ID = Keys.json("id");

  @ParameterizedTest
  @ValueSource(strings = {"42", "42.0", "4.2e1", "4200E-2", "\"42\"", "\"\\u00342\""})
  void everySpellingOfAnIntegerIsOneKey(String value) {
    assertThat(ID.keyOf(message("{\"id\":" + value + "}"))).isEqualTo(Key.of(42));
  }

  @Test
  void digitsPastDoublePrecisionStayExact() {
    assertThat(ID.keyOf(message("{\"id\":9007199254740993.0}")))
        .isEqualTo(Key.of(9007199254740993L));
    assertThat(ID.keyOf(message("{\"id\":-1e30}"))).isEqualTo(Key.of("-1" + "0".repeat(30)));
    assertThat(ID.keyOf(message("{\"id\":-0.0}"))).isEqualTo(Key.of(0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1.5            | the fraction 1.5
          1e-99999999999 | the fraction
          1e999999999    | a number of more than 1000 digits
          true           | true
          null           | null
          {"a":1}        | an object
          [1]            | an array
          " "            | blank
          "\\ud800"      | a string with a lone surrogate
          """)
  void otherValuesAreNoKey(String value, String problem) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ID.keyOf(message("{\"id\":" + value + "}")))
        .withMessageStartingWith("Key \"id\" is " + problem)
        .withMessageContaining("payments.jsonl, line 812");
  }

  @Test
  void longStringIsReadWholeThroughItsEscapes() {
    assertThat(ID.keyOf(message("{\"id\":\"" + "é\\n😀\\ud83d\\ude00".repeat(9999) + "\"}")))
        .isEqualTo(Key.of("é\n😀😀".repeat(9999)));
  }

  @Test
  void stringPastTheLimitIsNoKey() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ID.keyOf(message("{\"id\":\"" + "x".repeat(1_000_001) + "\"}")))
        .withMessageContaining("limit of 1000000 characters");
  }

  @Test
  void pathsAreDottedOrPointers() {
    Envelope message = message("{\"o\":{\"l\":[{\"n\":1},{\"n\":2}]},\"a.b\":\"x\",\"c/~\":3}");
    assertThat(Keys.json("o.l.1.n", "/a.b", "/c~1~0", "/o/l/0/n", "o.l.1.n").keyOf(message))
        .isEqualTo(Key.of(2, "x", 3, 1, 2));
    for (String bad : List.of("", "a..b", "a.", "/a~2")) {
      assertThatIllegalArgumentException().isThrownBy(() -> Keys.json(bad));
    }
  }

  @Test
  void missingKeyListsTheFieldsThatExist() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Keys.json("order.id")
                    .keyOf(message("{\"order\":{\"no\":1},\"a.b\":2,\"\\u001b[2J\":3}")))
        .withMessage(
            "Key \"order.id\" is missing in payments.jsonl, line 812."
                + " Its fields are: order, /a.b, \\u001b[2J, order.no.");
  }

  @Test
  void listOfFieldsIsBounded() {
    String wide = "{" + ("\"" + "x".repeat(500) + "\":1,").repeat(500) + "\"z\":1}";
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ID.keyOf(message(wide)))
        .withMessageEndingWith(" and more.")
        .satisfies(e -> assertThat(e.getMessage()).hasSizeLessThan(4000));
  }

  @Test
  void wantedFieldMayOccurOnlyOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Keys.json("o.id").keyOf(message("{\"o\":{\"id\":1},\"o\":{}}")))
        .withMessageContaining("twice");
    assertThat(ID.keyOf(message("{\"x\":1,\"x\":2,\"id\":1}"))).isEqualTo(Key.of(1));
  }

  @Test
  void bodyMustBeOneWholeValueInStrictUtf8() {
    for (byte[] body :
        List.of(
            "{\"id\":\"\u00c0\u00af\"}".getBytes(ISO_8859_1),
            ("{\"id\":1,\"x\":\"" + "a".repeat(20_000) + "\u00e9\"}").getBytes(ISO_8859_1),
            "{\"id\":1}".getBytes(UTF_16LE),
            "{\"id\":1".getBytes(ISO_8859_1),
            "{\"id\":1}{}".getBytes(ISO_8859_1),
            new byte[0])) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ID.keyOf(Envelope.builder().body(body).build()))
          .withMessageStartingWith("Key \"id\" cannot be read in the message.");
    }
    assertThat(ID.keyOf(message("\ufeff{\"id\":1}"))).isEqualTo(Key.of(1));
  }

  @Test
  void idHeaderAndPositionComeFromTheEnvelope() {
    Envelope full = Envelope.builder().id("m1").header("tenant", "t").position("p/0/7").build();
    assertThat(Keys.messageId().keyOf(full)).isEqualTo(Key.of("m1"));
    assertThat(Keys.header("tenant").keyOf(full)).isEqualTo(Key.of("t"));
    assertThat(Keys.position().keyOf(full)).isEqualTo(Key.of("p/0/7"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Keys.header("Tenant").keyOf(full))
        .withMessage("Key \"@header:Tenant\" is missing in message m1. Its headers are: tenant.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Keys.messageId().keyOf(message("{}")))
        .withMessageContaining("\"@id\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Keys.position().keyOf(message("{}")))
        .withMessageContaining("\"@position\"");
  }

  @Test
  void combinedKeyEqualsTheKeyOfAllParts() {
    Envelope message = message("{\"a\":\"%3A+ é\\n\",\"b\":2}").toBuilder().id("x:y").build();
    KeyRule rule = Keys.combine(Keys.messageId(), Keys.json("a", "b"));
    assertThat(rule.keyOf(message)).isEqualTo(Key.of("x:y", "%3A+ é\n", 2));
    assertThat(rule.usesPosition()).isFalse();
    assertThat(Keys.combine(rule, Keys.position()).usesPosition()).isTrue();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Keys.combine(m -> Key.of(1).routedBy(2)).keyOf(message));
  }

  private static Envelope message(String body) {
    return Envelope.builder().text(body).origin("payments.jsonl, line 812").build();
  }
}
