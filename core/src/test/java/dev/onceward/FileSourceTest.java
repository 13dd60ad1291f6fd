package dev.onceward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
  private static final String A = "{\"id\": \"é]\"}";
  private static final String B = "{\"id\":\"\\\"{\"}";
  private static final Duration LONG = Duration.ofMinutes(1);

  private final List<Delivery> got = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "A\nB\n",
        "A\nB",
        "A\r\nB\r\n",
        "A\rB\r",
        "\n \t\nA\n\r\n\nB\n\n  ",
        "\ufeffA\n\ufeff\n\ufeffB\n",
        "[A,B]",
        "\ufeff\r\n [ \r\n  A,\r\n  B\r\n]\r\n",
        "[]\n[A]\n\ufeff[B]"
      })
  void everyWayOfSavingReadsAsClean(String layout) {
    for (String name : List.of("f.jsonl", "f.JSON", "standard input")) {
      read(name, layout.replace("A", A).replace("B", B));
      assertThat(bodies()).containsExactly(A, B);
      assertThat(defects()).isEmpty();
    }
  }

  @Property(seed = "1", tries = 50)
  void bodiesAreByteExactInEveryFormat(@ForAll long seed) {
    RandomJson json = new RandomJson(seed);
    List<String> bodies = Stream.generate(() -> json.spell(json.object(3))).limit(50).toList();
    read("f.jsonl", String.join("\n", bodies));
    assertThat(bodies()).isEqualTo(bodies);
    read("f.json", String.join("", bodies));
    assertThat(bodies()).isEqualTo(bodies);
    read("f.json", bodies.toString());
    assertThat(bodies()).isEqualTo(bodies);
    assertThat(defects()).isEmpty();
  }

  @Test
  void badLinesAreDeliveredWithTheirCauseAndTheRestGoOn() {
    String deep = "[".repeat(501) + "]".repeat(501);
    String latin = "{\"id\":\"é\"}";
    read("f", ("{}\r\n\r\n{\"a\":\n" + latin + "\n" + deep + "\n{}{}\n{}").getBytes(ISO_8859_1));
    assertThat(defects())
        .satisfiesExactly(
            d -> assertThat(d).startsWith("f, line 3 is not JSON: Unexpected end-of-input"),
            d -> assertThat(d).isEqualTo("f, line 4 is not valid UTF-8."),
            d -> assertThat(d).isEqualTo("f, line 5 is nested deeper than the limit of 500."),
            d -> assertThat(d).isEqualTo("f, line 6 holds more than one JSON value."));
    assertThat(got).hasSize(6);
    assertThat(got.get(2).envelope().body()).isEqualTo(latin.getBytes(ISO_8859_1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"f.jsonl", "f.json"})
  void sizeLimitIsExactAndWhatFollowsIsRead(String name) {
    String largest = "{\"a\":\"" + "x".repeat(Envelope.MAX_BODY_BYTES - 8) + "\"}";
    read(name, largest.replace(":", ": ") + "\r\n" + largest + "\r\n{}");
    assertThat(defects()).containsExactly(name + ", line 1 is larger than the limit of 16 MiB.");
    assertThat(got)
        .extracting(d -> d.envelope().size())
        .containsExactly(0, Envelope.MAX_BODY_BYTES, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exported on Monday", "{\"id\":", "{\"id\":\"a", "d\":1}", "{", "[x]"})
  void oneBadFirstLineIsJustABadLine(String first) {
    for (int good = 1; good <= 3; good++) {
      read("f.jsonl", first + ("\n" + A).repeat(good));
      assertThat(defects()).singleElement().asString().startsWith("f.jsonl, line 1 ");
      assertThat(got).hasSize(1 + good);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{},\n{},\n{\"a\" 1},\n{}]",
        "[{},\n{\n},]",
        "[{},\n{}\n{}]",
        "[{},\n{}\n",
        "{}\n{}\n{\"a\":\"x\n{}",
        "[{},{},{\n\n\"a\":tru}]",
        "{}\n{}\n}"
      })
  void syntaxErrorInADocumentStopsAfterWhatCameBefore(String text) {
    assertThatExceptionOfType(OncewardException.class)
        .isThrownBy(() -> read("f.json", text))
        .withMessageStartingWith("f.json, line 3 is not JSON: ")
        .withMessageNotContaining("Source:");
    assertThat(got).hasSize(2);
  }

  @Test
  void otherFormatsStopAtOnceAndSaySo() {
    for (String charset : List.of("UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM")) {
      assertRefused("f.jsonl", A.getBytes(Charset.forName(charset)), "UTF-16");
    }
    assertRefused("f.csv", "id,amount\n1,2\n".getBytes(UTF_8), "CSV");
    assertRefused("f.csv", ("id\n" + "1\n".repeat(500)).getBytes(UTF_8), "CSV");
    assertRefused("f.json", "id,amount\n1,2\n".getBytes(UTF_8), "line 1 is not JSON");
    assertRefused("f.json", "\"id\",\"amount\"\n1,2\n".getBytes(UTF_8), "line 1 is not JSON");
    assertRefused("f.jsonl", "{\n\"a\": [\n{\"id\":1}\n]\n}\n".getBytes(UTF_8), "pretty");
    assertRefused("f.jsonl", ("{\n" + " \"a\": 1,\n".repeat(500)).getBytes(UTF_8), "pretty");
  }

  @Test
  void pollReturnsWhileAStreamIsSilent() throws IOException {
    PipedOutputStream writer = new PipedOutputStream();
    try (Source source = FileSource.of(new PipedInputStream(writer), "pipe")) {
      source.open(false);
      assertThat(source.poll(10, 1000, Duration.ofMillis(10))).isEmpty();
      writer.write("{}\r".getBytes(UTF_8));
      writer.flush();
      assertThat(source.poll(10, 1000, LONG)).hasSize(1);
      assertThat(source.hasEnded()).isFalse();
      writer.close();
      await().until(source::hasEnded);
    }
  }

  @Test
  void messagesOfAFileKnowTheirPlace(@TempDir Path dir) throws IOException {
    Path file = Files.writeString(dir.resolve("f.json"), "[\n {}, {}]");
    Path link = Files.createSymbolicLink(dir.resolve("link.json"), file);
    drain(FileSource.open(link));
    assertThat(got)
        .extracting(d -> d.envelope().position().orElseThrow())
        .containsExactly(file.toRealPath() + ":2:2", file.toRealPath() + ":2:6");
    assertThat(got)
        .extracting(d -> d.envelope().origin().orElseThrow())
        .containsExactly(link + ", line 2", link + ", line 2, column 6");
    assertThatExceptionOfType(OncewardException.class)
        .isThrownBy(() -> FileSource.open(dir.resolve("none")))
        .withMessageEndingWith("none: there is no such file.");
  }

  private void assertRefused(String name, byte[] content, String cause) {
    assertThatExceptionOfType(OncewardException.class)
        .isThrownBy(() -> read(name, content))
        .withMessageStartingWith(name)
        .withMessageContaining(cause);
    assertThat(got).isEmpty();
  }

  private void read(String name, String content) {
    read(name, content.getBytes(UTF_8));
  }

  private void read(String name, byte[] content) {
    drain(FileSource.of(new ByteArrayInputStream(content), name));
  }

  private void drain(Source source) {
    got.clear();
    try (source) {
      source.open(false);
      while (!source.hasEnded()) {
        List<Delivery> batch = source.poll(7, 1000, LONG);
        assertThat(batch).hasSizeLessThanOrEqualTo(7);
        got.addAll(batch);
      }
    }
  }

  private List<String> bodies() {
    return got.stream().map(d -> d.envelope().text()).toList();
  }

  private List<String> defects() {
    return got.stream().flatMap(d -> d.defect().stream()).toList();
  }
}
