package dev.onceward.cli;

import dev.onceward.KeyRule;
import dev.onceward.Keys;
import dev.onceward.OncewardException;
import java.util.List;

/** Turns the values of {@code --key} into one rule. */
final class KeyOption {
  private static final String HEADER = "@header:";

  private KeyOption() {}

  static KeyRule parse(List<String> parts) {
    if (parts.stream().noneMatch(part -> part.startsWith("@"))) {
      return Keys.json(parts.toArray(String[]::new));
    }
    return Keys.combine(parts.stream().map(KeyOption::rule).toArray(KeyRule[]::new));
  }

  private static KeyRule rule(String part) {
    if (part.startsWith(HEADER)) {
      return Keys.header(part.substring(HEADER.length()));
    }
    return switch (part) {
      case "@id" -> Keys.messageId();
      case "@payload" -> Keys.payload();
      case "@position" -> Keys.position();
      default -> {
        if (part.startsWith("@")) {
          throw new OncewardException(
              ("--key %s is no rule. The rules are @id, @header:NAME, @payload and @position."
                      + " For a field of that name, write /%1$s.")
                  .formatted(part));
        }
        yield Keys.json(part);
      }
    };
  }
}
