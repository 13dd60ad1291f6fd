package dev.onceward.cli.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Decides who gets an answer. The token is the first step of every path: a cookie would also be
 * sent to every other port of this host.
 */
final class Gate {
  /** Its message is all that the caller learns. */
  static final class Refusal extends RuntimeException {
    Refusal(String message) {
      super(message, null, false, false);
    }
  }

  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
              "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
          // With no-referrer, a browser would hide the Origin of our own forms too.
          "Referrer-Policy", "same-origin",
          "X-Content-Type-Options", "nosniff",
          "Cache-Control", "no-store");

  private final String token;
  private final String host;
  private final Set<String> hosts = new HashSet<>(List.of("localhost", "127.0.0.1", "[::1]"));
  private final boolean readOnly;

  Gate(String listensOn, List<String> allowedHosts, boolean readOnly) {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    this.token = HexFormat.of().formatHex(random);
    this.host =
        listensOn.matches("0\\.0\\.0\\.0|::")
            ? "127.0.0.1"
            : listensOn.matches("[^\\[]*:.*") ? "[" + listensOn + "]" : listensOn;
    this.readOnly = readOnly;
    hosts.add(nameOf(host));
    allowedHosts.forEach(allowed -> hosts.add(nameOf(allowed)));
  }

  String link(int port) {
    return "http://" + host + ":" + port + "/" + token + "/";
  }

  void check(Context call) {
    HEADERS.forEach(call::header);
    // Any port will do, since a tunnel may have another. A rebound DNS name will not.
    String asked = Objects.toString(call.header("Host"), "");
    if (!hosts.contains(nameOf(asked))) {
      throw new Refusal("This host name is not allowed. See --allow-host.");
    }
    String[] steps = call.path().split("/", -1);
    if (steps.length < 2
        || !MessageDigest.isEqual(steps[1].getBytes(UTF_8), token.getBytes(UTF_8))) {
      throw new Refusal("Open the link that the console printed at its start.");
    }
    String origin = call.header("Origin");
    boolean reads = call.method().equals(HandlerType.GET) || call.method().equals(HandlerType.HEAD);
    if (origin == null
        ? !reads
        : !origin.equals("http://" + asked) && !origin.equals("https://" + asked)) {
      throw new Refusal("This request did not come from the console's own pages.");
    }
    if (!reads && readOnly) {
      throw new Refusal("This console is read-only.");
    }
    if (steps.length == 2) {
      call.redirect(token + "/"); // All links are relative.
      call.skipRemainingHandlers();
    }
  }

  private static String nameOf(String authority) {
    return authority.toLowerCase(Locale.ROOT).replaceFirst(":\\d*$", "");
  }
}
