package dev.onceward.internal.ops;

import dev.onceward.DeadLetters;
import dev.onceward.Ids;
import dev.onceward.Key;
import dev.onceward.LeasedInbox;
import dev.onceward.Letter;
import dev.onceward.OncewardException;
import dev.onceward.ReplayOptions;
import dev.onceward.internal.Inspector;
import dev.onceward.internal.Text;
import dev.onceward.internal.ops.Deed.Target;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One person's changes to a store. Each is written to the audit trail before it is made, so none
 * can be without a trace.
 */
public final class Operator {
  public static final int MAX_REASON = 1000;

  private static final Logger log = LoggerFactory.getLogger(Operator.class);
  private static final int TARGETS_PER_PART = 1000;

  private final Inspector store;
  private final String actor;
  private final String reason;

  /** The actor is the user of this process, and {@code tool} says how they came. */
  public Operator(Inspector store, String tool, String reason) {
    if (reason.length() > MAX_REASON) {
      throw new IllegalArgumentException(
          "The reason is longer than " + MAX_REASON + " characters.");
    }
    this.store = store;
    this.actor = Text.printable(System.getProperty("user.name", "?"), 100) + " (" + tool + ")";
    this.reason = Text.printable(reason.strip(), Integer.MAX_VALUE);
  }

  /** Returns how many were made due. */
  public int replay(String name, List<Target> letters, ReplayOptions options) {
    DeadLetters shelf = store.deadLetters(name);
    return audited(
        name,
        options.body().isPresent() ? "edit" : "replay",
        options,
        letters,
        () -> shelf.replay(ids(letters), options));
  }

  /** Gives each letter the body that {@code correct} makes for it, if any, and replays it. */
  public int edit(
      String name,
      List<Target> letters,
      ReplayOptions options,
      Function<Letter, Optional<byte[]>> correct) {
    DeadLetters shelf = store.deadLetters(name);
    return audited(
        name,
        "edit",
        options,
        letters,
        () ->
            ids(letters).stream()
                .mapToInt(
                    id ->
                        shelf
                            .find(id)
                            .flatMap(correct)
                            .map(body -> shelf.replay(List.of(id), options.withBody(body)))
                            .orElse(0))
                .sum());
  }

  /** Returns how many were deleted. */
  public int drop(String name, List<Target> letters) {
    DeadLetters shelf = store.deadLetters(name);
    return audited(name, "drop", letters, () -> shelf.drop(ids(letters)));
  }

  /** Returns whether the key had a record. */
  public boolean forget(String name, Key key) {
    LeasedInbox inbox = store.inbox(name);
    return audited(name, "forget", only(key), () -> inbox.forget(key) ? 1 : 0) == 1;
  }

  /**
   * Ends a doubt, and returns how many of its letters it has replayed, or nothing if it was none.
   */
  public OptionalInt resolve(String name, Key key, LeasedInbox.Resolution resolution) {
    LeasedInbox inbox = store.inbox(name);
    String action = resolution == LeasedInbox.Resolution.DONE ? "resolve done" : "resolve not done";
    if (audited(name, action, only(key), () -> inbox.resolve(key, resolution) ? 1 : 0) == 0) {
      return OptionalInt.empty();
    }
    // A doubt never expires, so no twin can have taken effect and been forgotten meanwhile.
    DeadLetters shelf = store.deadLetters(name);
    return OptionalInt.of(
        shelf.replay(
            shelf.find(key).stream().map(Letter::id).toList(), ReplayOptions.defaults().forced()));
  }

  private int audited(
      String name, String action, ReplayOptions options, List<Target> letters, IntSupplier change) {
    return audited(name, options.isForced() ? action + " forced" : action, letters, change);
  }

  private int audited(String name, String action, List<Target> targets, IntSupplier change) {
    AuditLog trail = store.auditLog().orElse(null);
    if (trail == null) {
      log.warn("This is not audited. {}", Inspector.NO_AUDIT_LOG);
      return change.getAsInt();
    }
    String id = Ids.uuidV7();
    List<String> parts = new ArrayList<>();
    for (int from = 0; from < targets.size(); from += TARGETS_PER_PART) {
      String part = id + String.format(Locale.ROOT, "/%06d", parts.size());
      String lines =
          targets.subList(from, Math.min(targets.size(), from + TARGETS_PER_PART)).stream()
              .map(Target::line)
              .collect(Collectors.joining());
      trail.write(
          new Deed(part, Instant.EPOCH, name, action, actor, reason, targets.size(), null, lines));
      parts.add(part);
    }
    int changed = change.getAsInt();
    try {
      trail.settle(parts, changed);
    } catch (OncewardException e) {
      log.warn("It is done, but the audit trail lacks its outcome: {}", Text.describe(e));
    }
    return changed;
  }

  private static List<Target> only(Key key) {
    return List.of(new Target(0, key.toString()));
  }

  private static List<Long> ids(List<Target> letters) {
    return letters.stream().map(Target::letter).toList();
  }
}
