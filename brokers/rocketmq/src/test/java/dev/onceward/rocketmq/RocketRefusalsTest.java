package dev.onceward.rocketmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.onceward.Envelope;
import dev.onceward.Sink;
import dev.onceward.Source;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Text;
import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testservers.RocketServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RocketRefusalsTest {
  private final String nowhere = Loopback.HOST + ":" + Loopback.freePort();

  @ParameterizedTest
  @CsvSource({
    "autoCommit,hunter2", "messageModel,BROADCASTING", "namesrvAddr,hunter2", "secretkey,hunter2",
    "secretKey,hunter2", "useTLS,hunter2", "pullBatchSize,hunter2", "maxMessageSize,16777216"
  })
  void badSettingIsRefusedByNameWithoutItsValue(String name, String value) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RocketSource.builder(nowhere, "t", "g").settings(Map.of(name, value)))
        .withMessageContaining(name)
        .withMessageNotContaining(value);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RocketSink.builder(nowhere).settings(Map.of(name, value)))
        .withMessageContaining(name);
  }

  @Test
  void badAddressOrNameIsRefused() {
    for (String address : List.of("", nowhere + ";", "ann:hunter2@" + nowhere)) {
      assertThatIllegalArgumentException()
          .isThrownBy(RocketSink.builder(address)::build)
          .withMessageContaining("host:port")
          .withMessageNotContaining("hunter2");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RocketSource.builder(nowhere, "a.b", "g"))
        .withMessageContaining("a.b");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RocketSource.builder(nowhere, "t", "a b"))
        .withMessageContaining("group");
  }

  @Test
  void headerThatWouldNotArriveAsItIsIsRefusedBeforeAnythingIsSent() {
    try (Sink sink = RocketSink.builder(nowhere).topic("t").build()) {
      Map.of("DELAY", "3", "TRAN_MSG", "true", "onceward-empty", "true", "blank", "")
          .forEach(
              (name, value) ->
                  assertThatIllegalArgumentException()
                      .isThrownBy(() -> sink.send(List.of(Envelope.of("fine"), with(name, value))))
                      .withMessageContaining(name));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> sink.send(with("long", "x".repeat(40_000))))
          .withMessageContaining("32767");
    }
  }

  @Test
  void wrongPasswordAndFrozenBrokerAreToldApartOverTls() {
    try (RocketServer server = RocketServer.withLogin("ann", "right-password")) {
      RocketBroker.warmUp(server.address(), login("right-password"));
      try (Sink sink = sink(server, "wrong-password");
          Source source = source(server, "wrong-password")) {
        for (Throwable failure :
            List.of(
                catchThrowable(sink::probe),
                catchThrowable(() -> sink.send(Envelope.of("x"))),
                catchThrowable(() -> source.open(false)))) {
          assertThat(Text.describe(failure))
              .contains("refused the authentication")
              .doesNotContain("wrong-password");
        }
      }
      server.process().freeze();
      try (Source source =
          RocketSource.builder(server.address(), "t", "g")
              .settings(Map.of("useTLS", "true", "mqClientApiTimeout", "1000"))
              .build()) {
        assertThat(catchThrowable(() -> source.open(false)))
            .isInstanceOf(UnavailableException.class)
            .hasMessageContaining("unreachable");
      }
    }
  }

  private static Envelope with(String header, String value) {
    return Envelope.of("x").toBuilder().header(header, value).build();
  }

  private static Sink sink(RocketServer server, String password) {
    return RocketSink.builder(server.address())
        .topic("t")
        .createIfMissing()
        .settings(login(password))
        .build();
  }

  private static Source source(RocketServer server, String password) {
    return RocketSource.builder(server.address(), "t", "g").settings(login(password)).build();
  }

  private static Map<String, String> login(String password) {
    return Map.of(
        "accessKey", "ann", "secretKey", password, "useTLS", "true", "mqClientApiTimeout", "10000");
  }
}
