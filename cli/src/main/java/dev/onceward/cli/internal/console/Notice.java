package dev.onceward.cli.internal.console;

import dev.onceward.cli.internal.Words;
import java.util.Optional;
import java.util.stream.Stream;

/** What a change has done. It travels in the link to the next page, which holds no free text. */
public record Notice(Kind kind, long changed, long chosen) {
  /** The changes. */
  public enum Kind {
    REPLAYED,
    EDITED,
    DROPPED,
    FORGOTTEN,
    RESOLVED
  }

  static Optional<Notice> of(Request request) {
    return Stream.of(Kind.values())
        .flatMap(
            kind ->
                request
                    .optional(Words.of(kind))
                    .filter(counts -> counts.matches("\\d{1,9}-\\d{1,9}"))
                    .map(counts -> counts.split("-", 2))
                    .map(
                        counts ->
                            new Notice(kind, Long.parseLong(counts[0]), Long.parseLong(counts[1])))
                    .stream())
        .findFirst();
  }

  Changes.Done then(String link) {
    return new Changes.Done(link + "&" + Words.of(kind) + "=" + changed + "-" + chosen);
  }

  public boolean isComplete() {
    return changed == chosen;
  }

  public String text() {
    String letters = Words.count(changed, "letter");
    String rest =
        isComplete()
            ? ""
            : " "
                + Words.count(chosen - changed)
                + " passed over: running, or gone in the meantime.";
    return switch (kind) {
      case REPLAYED -> letters + " made due. A consumer of this name runs them." + rest;
      case EDITED -> letters + " edited and made due." + rest;
      case DROPPED -> letters + " dropped." + rest;
      case FORGOTTEN ->
          isComplete()
              ? "The key is forgotten, and can take effect again."
              : "The key had no record.";
      case RESOLVED ->
          isComplete()
              ? "The doubt is resolved, and its letter is made due."
              : "The key was not in doubt.";
    };
  }
}
