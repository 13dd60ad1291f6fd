package dev.onceward.internal;

import dev.onceward.DeadLetters;
import dev.onceward.LeaseStore;
import dev.onceward.LeasedInbox;
import dev.onceward.OncewardException;
import dev.onceward.internal.lease.LeaseProtocol;
import dev.onceward.internal.queue.QueueStore;
import dev.onceward.internal.queue.StoreQueue;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** An operator's way into a store. It never creates, migrates or sweeps. */
public abstract class Inspector {
  private static final LeaseStore.Terms LOOKING =
      new LeaseStore.Terms(Duration.ofSeconds(1), null, false);

  /** Returns the names of all scopes, and of all processors that have run, sorted. */
  public abstract List<String> names();

  protected abstract LeaseStore.Scope scope(String name, LeaseStore.Terms terms);

  protected abstract QueueStore queues();

  /** Returns the inbox of a known name, of either kind, to look up, forget and resolve in. */
  public final LeasedInbox inbox(String name) {
    return new LeaseProtocol(scope(requireKnown(name), LOOKING), LOOKING, LOOKING.lease());
  }

  /** Returns what is parked under a known name. */
  public final DeadLetters deadLetters(String name) {
    return new StoreQueue(queues()).deadLetters(requireKnown(name));
  }

  /** Returns the scopes, and the processors among the stored names of queues. */
  protected static List<String> names(Collection<String> scopes, Collection<String> queues) {
    Set<String> names = new TreeSet<>(scopes);
    queues.stream()
        .filter(queue -> queue.startsWith(StoreQueue.PARKED))
        .forEach(queue -> names.add(queue.substring(StoreQueue.PARKED.length())));
    return List.copyOf(names);
  }

  private String requireKnown(String name) {
    List<String> names = names();
    if (!names.contains(name)) {
      throw new OncewardException(
          "This store knows no name \"%s\". Its names are: %s."
              .formatted(
                  Text.printable(name, Text.MAX_NAME_BYTES),
                  names.isEmpty() ? "none" : Text.printable(String.join(", ", names), 1000)));
    }
    return name;
  }
}
