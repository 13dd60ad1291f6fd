package dev.onceward.cli;

import dev.onceward.Key;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "forget",
    description = "Delete a key's record, so that it can take effect again.",
    sortOptions = false,
    customSynopsis = "onceward forget PART... --name NAME [OPTIONS]",
    footer = {
      "",
      "Example:",
      "  onceward forget pay-42 --name payments",
      "",
      "The effect is not undone. The exit status is 1 if there was no record."
    })
final class ForgetCommand implements Action {
  @Mixin KeyTarget target = new KeyTarget();
  @Mixin ReasonOption why = new ReasonOption();

  @Mixin CommonOptions common = new CommonOptions();

  private final Terminal terminal;

  ForgetCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public int run() throws IOException {
    try (Store store = Store.existing(common, terminal)) {
      Key key = target.key();
      boolean forgotten = why.operate(store, operator -> operator.forget(target.name, key));
      terminal.print(
          common.json
              ? target.json(store).with("forgotten", forgotten).toString()
              : target.sentence(
                  store, forgotten ? "is forgotten, and can take effect again" : "has no record"));
      return forgotten ? Exit.OK : Exit.INCOMPLETE;
    }
  }
}
