package dev.onceward.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** One HTTP exchange over a plain socket, which lets a test choose every header. */
record Web(int status, String head, String body) {
  static Web get(String url, String... headers) {
    return exchange("GET", url, "", headers);
  }

  /** Posts a form as the console's own pages do. */
  static Web post(String url, String form) {
    return exchange("POST", url, form, "Origin: http://" + URI.create(url).getAuthority());
  }

  static Web exchange(String method, String url, String form, String... headers) {
    URI uri = URI.create(url);
    List<String> lines =
        new ArrayList<>(List.of(method + " " + url.substring(url.indexOf('/', 7)) + " HTTP/1.0"));
    lines.addAll(List.of(headers));
    if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
      lines.add("Host: " + uri.getAuthority());
    }
    lines.addAll(
        List.of(
            "Content-Type: application/x-www-form-urlencoded",
            "Content-Length: " + form.length(),
            "",
            form));
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), uri.getPort())) {
      socket.getOutputStream().write(String.join("\r\n", lines).getBytes(UTF_8));
      String[] answer =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new Web(Integer.parseInt(answer[0].substring(9, 12)), answer[0], answer[1]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Web assertStatus(int expected) {
    assertThat(status).as("%s", this).isEqualTo(expected);
    return this;
  }
}
