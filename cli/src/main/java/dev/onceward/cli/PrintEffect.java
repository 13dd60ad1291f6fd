package dev.onceward.cli;

import dev.onceward.Envelope;
import dev.onceward.MessageEffect;
import dev.onceward.internal.StopException;
import dev.onceward.internal.json.Json;
import java.io.IOException;
import java.sql.Connection;
import java.util.List;

/** Prints fresh messages before their records commit: a crash may repeat one, but loses none. */
record PrintEffect(Terminal terminal) implements MessageEffect<Connection, List<Envelope>> {
  @Override
  public void run(Connection db, List<Envelope> messages) {
    try {
      terminal.print(messages.stream().map(PrintEffect::line).toList());
    } catch (IOException e) {
      throw new StopException(e);
    }
  }

  private static String line(Envelope message) {
    String json = message.text();
    return JsonLine.escapeControls(json.chars().anyMatch(c -> c < ' ') ? Json.compact(json) : json);
  }
}
