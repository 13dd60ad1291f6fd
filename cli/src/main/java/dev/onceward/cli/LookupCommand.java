package dev.onceward.cli;

import dev.onceward.Letter;
import dev.onceward.Receipt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "lookup",
    description =
        "Say what happened to a key: whether it took effect, or is parked or dead, and why.",
    sortOptions = false,
    customSynopsis = "onceward lookup PART... --name NAME [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  onceward lookup pay-42 --name payments",
      "  onceward lookup order-7 3 --name lines --json",
      "",
      "The exit status is 1 if there is no record and no letter of the key."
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
    try (Store store = Store.existing(common, terminal)) {
      // A letter goes only after its record has come, so in this order one of them is seen.
      List<LetterView> letters =
          target.letters(store).stream()
              .map(letter -> new LetterView(target.name, letter, terminal.secrets()))
              .toList();
      Optional<Receipt> receipt = target.receipt(store);
      terminal.print(
          common.json
              ? List.of(json(store, receipt, letters.stream().findFirst()))
              : story(store, receipt, letters));
      return receipt.isPresent() || !letters.isEmpty() ? Exit.OK : Exit.INCOMPLETE;
    }
  }

  private String json(Store store, Optional<Receipt> receipt, Optional<LetterView> view) {
    Optional<Letter> letter = view.map(LetterView::letter);
    return target
        .json(store)
        .with("found", receipt.isPresent() || letter.isPresent())
        .with(
            "state",
            receipt
                .map(LookupCommand::state)
                .or(() -> letter.map(LookupCommand::state))
                .orElse(null))
        .with("doneAt", receipt.flatMap(Receipt::doneAt).orElse(null))
        .with("expiresAt", receipt.flatMap(Receipt::expiresAt).orElse(null))
        .with("letter", letter.map(Letter::id).orElse(null))
        .with("error", view.map(LetterView::error).orElse(null))
        .with("attempts", letter.map(Letter::attempts).orElse(null))
        .with("dueAt", letter.flatMap(Letter::dueAt).orElse(null))
        .toString();
  }

  private List<String> story(Store store, Optional<Receipt> receipt, List<LetterView> letters) {
    String undone =
        letters.isEmpty()
            ? "has no record"
            : "has not taken effect: it is " + state(letters.get(0).letter());
    List<String> lines = new ArrayList<>();
    lines.add(target.sentence(store, receipt.map(LookupCommand::story).orElse(undone)));
    for (LetterView view : letters) {
      Letter letter = view.letter();
      lines.add(
          "Letter %d is %s%s. Attempts: %d. At %s: %s"
              .formatted(
                  letter.id(),
                  view.state(),
                  letter.dueAt().map(at -> ", due at " + at).orElse(""),
                  letter.attempts(),
                  letter.failedAt(),
                  view.error()));
    }
    return lines;
  }

  private static String state(Letter letter) {
    return letter.state() == Letter.State.DEAD ? "dead" : "parked";
  }

  private static String state(Receipt receipt) {
    return receipt.state().name().toLowerCase(Locale.ROOT);
  }

  private static String story(Receipt receipt) {
    if (receipt.doneAt().isEmpty()) {
      return "is " + state(receipt).replace('_', ' ');
    }
    return "is "
        + state(receipt)
        + receipt.doneAt().map(at -> " since " + at).orElse("")
        + ", and is remembered "
        + receipt.expiresAt().map(at -> "until " + at).orElse("forever");
  }
}
