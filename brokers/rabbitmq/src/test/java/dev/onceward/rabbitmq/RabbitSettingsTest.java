package dev.onceward.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.rabbitmq.client.ConnectionFactory;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing here connects. */
class RabbitSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "amqp://h, guest, guest, h, 5672, /",
    "amqp://h:1/, guest, guest, h, 1, /",
    "amqps://u@my_host/%2F, u, guest, my_host, 5671, /",
    "amqp://u:a+b%40:%C3%A9@[::1]:2/shop, u, a+b@:é, [::1], 2, shop"
  })
  void addressIsRead(
      String uri, String user, String password, String host, int port, String vhost) {
    ConnectionFactory factory = new RabbitSettings(uri, Map.of()).newFactory();
    assertThat(factory)
        .extracting("username", "password", "host", "port", "virtualHost")
        .containsExactly(user, password, host, port, vhost);
    assertThat(factory.isSSL()).isEqualTo(uri.startsWith("amqps"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "u:s3cret@h",
        "http://u:s3cret@h",
        "amqp://u:s3cret@",
        "amqp://u:1/s3cret@h",
        "amqp://u:s3cret%@h",
        "amqp://u:s3cret@h:99999",
        "amqp://u:s3cret@h/a/b",
        "amqp://u:s3cret@h?verify=verify_none"
      })
  void badAddressIsRefusedAndNotShown(String uri) {
    assertThatIllegalArgumentException()
        .isThrownBy(RabbitSource.builder(uri, "q")::build)
        .withMessageNotContaining("s3cret")
        .withNoCause();
  }

  @ParameterizedTest
  @CsvSource({
    "amqp, connection.recovery.enabled, true",
    "amqp, connection.heartbeat, 0",
    "amqp, prefetch, 0",
    "amqp, prefetch, 65536",
    "amqp, connection.timeout, s3cret",
    "amqp, client.properties.capabilities, ''",
    "amqp, uri, amqp://u:s3cret@h",
    "amqp, pasword, s3cret",
    "amqp, ssl.trust.store.password, s3cret",
    "amqp, ssl.enabled, yes",
    "amqps, ssl.enabled, false",
    "amqps, ssl.verify-hostname, false",
    "amqps, ssl.validate.server.certificate, false"
  })
  void settingIsRefusedByName(String scheme, String name, String value) {
    String uri = scheme + "://h";
    assertThatIllegalArgumentException()
        .isThrownBy(RabbitSource.builder(uri, "q").settings(Map.of(name, value))::build)
        .withMessageContaining(name)
        .withMessageNotContaining("s3cret");
    assertThatIllegalArgumentException()
        .isThrownBy(RabbitSink.builder(uri).settings(Map.of(name, value))::build)
        .withMessageContaining(name);
  }

  @Test
  void queueNameThatTheBrokerWouldChangeIsRefused() {
    for (String name : new String[] {"", "a\nb", "é".repeat(128)}) {
      assertThatIllegalArgumentException().isThrownBy(() -> RabbitSource.builder("amqp://h", name));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> RabbitSink.builder("amqp://h").topic(name).build());
    }
  }
}
