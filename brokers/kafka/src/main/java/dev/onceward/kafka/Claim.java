package dev.onceward.kafka;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import java.util.LinkedHashSet;
import java.util.OptionalLong;
import java.util.Set;

/** A member's hold on one partition, from its assignment to its loss, and what may be committed. */
final class Claim {
  /** Kafka does not say what a former owner had in hand, so this many are taken for that. */
  private static final int PERHAPS_REDELIVERED = 1000;

  private static final long NONE = -1;

  /** One record of the partition. */
  final class Taken implements Delivery {
    private final Envelope envelope;
    private final long offset;
    private final boolean redelivered = taken++ < PERHAPS_REDELIVERED;

    private Taken(Envelope envelope, long offset) {
      this.envelope = envelope;
      this.offset = offset;
    }

    @Override
    public Envelope envelope() {
      return envelope;
    }

    @Override
    public boolean isRedelivered() {
      return redelivered;
    }

    @Override
    public boolean isRevoked() {
      return revoked;
    }

    void settle() {
      unsettled.remove(this);
    }
  }

  private final Set<Taken> unsettled = new LinkedHashSet<>();
  private long taken;
  private long next = NONE;
  private long afterLastMessage = NONE;
  private long committed = NONE;
  private volatile boolean revoked;

  Taken take(long offset, Envelope envelope) {
    Taken delivery = new Taken(envelope, offset);
    unsettled.add(delivery);
    startAt(offset + 1);
    return delivery;
  }

  /** Notes where reading goes on. Aborted records and transactions' markers use up offsets too. */
  void advanceTo(long offset) {
    next = offset;
  }

  void startAt(long offset) {
    next = offset;
    afterLastMessage = offset;
  }

  /** Returns the offset from which there has been no message. */
  long afterLastMessage() {
    return afterLastMessage;
  }

  /** Returns the end of the settled prefix, unless that is committed. */
  OptionalLong uncommitted() {
    long end = unsettled.isEmpty() ? next : unsettled.iterator().next().offset;
    return end == committed ? OptionalLong.empty() : OptionalLong.of(end);
  }

  void noteCommitted(long offset) {
    committed = offset;
  }

  void revoke() {
    revoked = true;
  }
}
