package dev.onceward.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a URI into the client's settings. The client's own reading takes "/" for an empty virtual
 * host, and connects to localhost when a host's name has an underscore.
 */
final class RabbitUri {
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)amqp(?<tls>s)?://(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<vhost>[^/?#@]+)?)?");
  private static final Pattern BAD_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");
  private static final Map<String, String> SETTINGS =
      Map.of(
          "user",
          "username",
          "password",
          "password",
          "host",
          "host",
          "port",
          "port",
          "vhost",
          "virtual.host");

  private RabbitUri() {}

  static Map<String, String> settingsOf(String uri) {
    Matcher parts = FORM.matcher(uri);
    if (!parts.matches()
        || BAD_ESCAPE.matcher(uri).find()
        || (parts.group("port") != null && Integer.parseInt(parts.group("port")) > 65_535)) {
      // It is not shown: there is no telling which part of it is the password.
      throw new IllegalArgumentException(
          "RabbitMQ's address must read amqp[s]://[user[:password]@]host[:port][/vhost], with no query."
              + " Inside a part, write @ as %40, / as %2F and % as %25.");
    }
    Map<String, String> settings = new HashMap<>();
    SETTINGS.forEach(
        (part, name) -> {
          String value = parts.group(part);
          if (value != null) {
            settings.put(name, URLDecoder.decode(value.replace("+", "%2B"), UTF_8));
          }
        });
    if (parts.group("tls") != null) {
      settings.put("ssl.enabled", "true");
    }
    return settings;
  }
}
