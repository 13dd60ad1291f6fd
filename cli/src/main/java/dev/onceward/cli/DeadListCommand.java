package dev.onceward.cli;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "List dead letters, oldest first, each with its cause.",
    sortOptions = false,
    customSynopsis = "onceward dead list [ID...] [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  onceward dead list --name payments --since 2h",
      "  onceward dead list --parked --json"
    })
final class DeadListCommand extends LettersCommand {
  DeadListCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  int run(Store store) throws IOException {
    return print(store, view -> List.of(view.line()));
  }
}
