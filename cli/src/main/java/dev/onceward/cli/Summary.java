package dev.onceward.cli;

import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;

/** The counts that end a run, in their order. */
final class Summary {
  private final JsonLine json = new JsonLine();
  private final StringJoiner sentence = new StringJoiner(", ");

  Summary with(String name, long count) {
    json.with(name, count);
    sentence.add(count + " " + (count == 1 ? name.replaceFirst("s$", "") : name));
    return this;
  }

  Summary with(Leftovers leftovers) {
    return with("parked", leftovers.parked()).with("dead", leftovers.dead());
  }

  /** Keeps text for people out of standard output while that carries the messages. */
  static void show(List<String> lines, Terminal terminal, boolean asNotes) throws IOException {
    if (asNotes) {
      lines.forEach(terminal::note);
    } else {
      terminal.print(lines);
    }
  }

  void show(Terminal terminal, boolean asJson, boolean printsMessages) throws IOException {
    show(List.of((asJson ? json : sentence).toString()), terminal, printsMessages && !asJson);
  }
}
