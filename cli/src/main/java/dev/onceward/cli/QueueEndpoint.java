package dev.onceward.cli;

import dev.onceward.Sink;
import dev.onceward.Source;

/** A queue of the embedded broker, in the command's store. */
record QueueEndpoint(String name) implements Endpoint {
  static final String PREFIX = "queue:";

  @Override
  public Source source(Store store, Subscription subscription) {
    subscription.requireNone(PREFIX + name);
    return store.queue().source(name);
  }

  @Override
  public Sink sink(Store store) {
    return store.queue().sink(name);
  }
}
