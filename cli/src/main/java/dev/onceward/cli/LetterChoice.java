package dev.onceward.cli;

import dev.onceward.DeadLetters;
import dev.onceward.Letter;
import dev.onceward.OncewardException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments by which the {@code dead} commands choose letters. */
final class LetterChoice {
  private static final int PAGE = 1000;

  @Parameters(paramLabel = "ID", description = "Letters, by the numbers that dead list shows.")
  List<Long> ids = new ArrayList<>();

  @Option(names = "--all", description = "Every dead letter.")
  boolean all;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Only the letters of this name. Default: those of all names.")
  @Nullable String name;

  @Option(
      names = "--error",
      paramLabel = "TEXT",
      description = "Only the letters whose error holds this text, in any case.")
  @Nullable String error;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Only those that last failed at or after this: 2h (ago), or 2027-01-31T08:00Z.")
  @Nullable String since;

  @Option(
      names = "--before",
      paramLabel = "TIME",
      description = "Only those that last failed before this.")
  @Nullable String before;

  @Option(
      names = "--parked",
      description = "Choose among the parked messages that are not dead: waiting, held or running.")
  boolean parked;

  /** Receives one chosen letter. */
  interface Visitor {
    void visit(String name, Letter letter) throws IOException;
  }

  boolean isByIds() {
    return !ids.isEmpty();
  }

  /** Refuses a call that does not say which letters it means. */
  void requireExplicit() {
    if (!isByIds() && !all && error == null && since == null && before == null) {
      throw new OncewardException(
          "Say which letters: give their ids, --error, --since, --before or --all.");
    }
  }

  /** Visits the chosen letters, a page at a time. If an id is unknown, none is visited. */
  void forEach(Store store, Visitor visitor) throws IOException {
    if (all && isByIds()) {
      throw new OncewardException("Give either ids or --all.");
    }
    Predicate<Letter> filter = filter();
    Map<String, DeadLetters> shelves = new LinkedHashMap<>();
    store.inspect(
        found -> {
          (name == null ? found.names() : List.of(name))
              .forEach(each -> shelves.put(each, found.deadLetters(each)));
          return shelves;
        });
    Visitor filtered =
        (owner, letter) -> {
          if (filter.test(letter)) {
            visitor.visit(owner, letter);
          }
        };
    if (isByIds()) {
      visitByIds(store, shelves, filtered);
      return;
    }
    for (Map.Entry<String, DeadLetters> shelf : shelves.entrySet()) {
      for (List<Letter> page = page(shelf.getValue(), 0);
          !page.isEmpty();
          page = page(shelf.getValue(), page.get(page.size() - 1).id())) {
        for (Letter letter : page) {
          filtered.visit(shelf.getKey(), letter);
        }
      }
    }
  }

  private void visitByIds(Store store, Map<String, DeadLetters> shelves, Visitor visitor)
      throws IOException {
    Map<Long, String> owners = new LinkedHashMap<>();
    for (long id : ids) {
      List<String> found =
          shelves.entrySet().stream()
              .filter(shelf -> shelf.getValue().find(id).isPresent())
              .map(Map.Entry::getKey)
              .toList();
      if (found.size() != 1) {
        throw new OncewardException(
            found.isEmpty()
                ? "There is no letter %d%s in %s."
                    .formatted(id, name == null ? "" : " of \"" + name + "\"", store)
                : "Several names have a letter " + id + ". Choose one with --name.");
      }
      owners.put(id, found.get(0));
    }
    for (Map.Entry<Long, String> owner : owners.entrySet()) {
      Optional<Letter> letter =
          Objects.requireNonNull(shelves.get(owner.getValue())).find(owner.getKey());
      if (letter.isPresent()) {
        visitor.visit(owner.getValue(), letter.get());
      }
    }
  }

  private List<Letter> page(DeadLetters shelf, long afterId) {
    return parked ? shelf.listParked(afterId, PAGE) : shelf.list(afterId, PAGE);
  }

  private Predicate<Letter> filter() {
    if (error != null && error.isBlank()) {
      // As from an unset variable. It would match every letter.
      throw new OncewardException("--error is blank. To choose every letter, say --all.");
    }
    String text = error == null ? "" : error.toLowerCase(Locale.ROOT);
    Instant first = since == null ? Instant.MIN : Times.moment(since, "--since");
    Instant end = before == null ? Instant.MAX : Times.moment(before, "--before");
    return letter ->
        letter.error().toLowerCase(Locale.ROOT).contains(text)
            && !letter.failedAt().isBefore(first)
            && letter.failedAt().isBefore(end);
  }
}
