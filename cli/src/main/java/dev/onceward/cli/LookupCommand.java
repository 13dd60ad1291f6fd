package dev.onceward.cli;

import dev.onceward.Inbox;
import dev.onceward.Receipt;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "lookup",
    description = "Say whether and when a key took effect.",
    sortOptions = false,
    customSynopsis = "onceward lookup PART... --name NAME [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  onceward lookup pay-42 --name payments",
      "  onceward lookup order-7 3 --name lines --json",
      "",
      "The exit status is 1 if there is no record of the key."
    })
final class LookupCommand implements Action {
  @Mixin KeyTarget target = new KeyTarget();
  @Mixin CommonOptions common = new CommonOptions();

  private final Terminal terminal;

  LookupCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public int run() throws IOException {
    DatabaseAddress database = common.database(terminal);
    Optional<Receipt> receipt = target.inspect(database, common.tablePrefix, Inbox::lookup);
    terminal.print(
        common.json
            ? target
                .json(database)
                .with("found", receipt.isPresent())
                .with("state", receipt.map(LookupCommand::state).orElse(null))
                .with("doneAt", receipt.flatMap(Receipt::doneAt).orElse(null))
                .with("expiresAt", receipt.flatMap(Receipt::expiresAt).orElse(null))
                .toString()
            : target.sentence(database, receipt.map(LookupCommand::story).orElse("has no record")));
    return receipt.isPresent() ? Exit.OK : Exit.INCOMPLETE;
  }

  private static String state(Receipt receipt) {
    return receipt.state().name().toLowerCase(Locale.ROOT);
  }

  private static String story(Receipt receipt) {
    return "is "
        + state(receipt)
        + receipt.doneAt().map(at -> " since " + at).orElse("")
        + ", and is remembered "
        + receipt.expiresAt().map(at -> "until " + at).orElse("forever");
  }
}
