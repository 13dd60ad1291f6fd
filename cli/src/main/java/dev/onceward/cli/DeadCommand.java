package dev.onceward.cli;

import dev.onceward.OncewardException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "dead",
    description = "List, show, replay or drop dead letters.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Examples:",
      "  onceward dead list --name payments",
      "  onceward dead replay --error 'CHECK constraint' --name payments",
      "  onceward dead replay --help"
    })
final class DeadCommand implements Action {
  static CommandLine with(Terminal terminal) {
    return new CommandLine(new DeadCommand())
        .addSubcommand(new DeadListCommand(terminal))
        .addSubcommand(new DeadShowCommand(terminal))
        .addSubcommand(new DeadReplayCommand(terminal))
        .addSubcommand(new DeadDropCommand(terminal));
  }

  @Override
  public int run() {
    throw new OncewardException("Say what to do: onceward dead list, show, replay or drop.");
  }
}
