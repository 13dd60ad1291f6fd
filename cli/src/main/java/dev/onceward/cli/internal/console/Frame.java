package dev.onceward.cli.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Optional;
import java.util.StringJoiner;

/** What every page has around its content. */
public record Frame(Site site, Optional<Notice> notice) {
  /** Returns a relative link, with names and values in turn. */
  public static String link(String page, Object... query) {
    StringJoiner link = new StringJoiner("&", page + "?", "");
    for (int i = 0; i < query.length; i += 2) {
      link.add(query[i] + "=" + URLEncoder.encode(query[i + 1].toString(), UTF_8));
    }
    return link.toString();
  }

  public boolean mayChange() {
    return !site.readOnly();
  }
}
