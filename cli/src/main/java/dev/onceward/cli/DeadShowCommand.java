package dev.onceward.cli;

import java.io.IOException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
    name = "show",
    description = "Show letters whole, with their bodies.",
    sortOptions = false,
    customSynopsis = "onceward dead show ID...|--all [OPTIONS]",
    footer = {"", "Example:", "  onceward dead show 17"})
final class DeadShowCommand extends LettersCommand {
  DeadShowCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  int run(Store store) throws IOException {
    choice.requireExplicit();
    return print(store, view -> Stream.concat(view.details().stream(), Stream.of("")).toList());
  }
}
