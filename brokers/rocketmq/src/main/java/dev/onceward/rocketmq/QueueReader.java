package dev.onceward.rocketmq;

import dev.onceward.Delivery;
import dev.onceward.Envelope;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Deadline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one queue for as long as this member holds it, and commits its settled prefix. Once it is
 * lost it stays lost, and a new reader starts from the broker's offset.
 */
final class QueueReader {
  private static final Logger log = LoggerFactory.getLogger(RocketSource.class);

  /** How far reading may run ahead of a message that is not settled. */
  private static final int MAX_LEAD = 10_000;

  record Taken(
      QueueReader reader,
      long offset,
      Envelope envelope,
      Optional<String> defect,
      boolean isRedelivered)
      implements Delivery {
    @Override
    public boolean isRevoked() {
      return reader.isLost();
    }
  }

  private final Group group;
  private final Queue queue;
  private final Runnable onArrival;
  private final Deque<MessageExt> fetched = new ArrayDeque<>();
  private final NavigableSet<Long> unsettled = new TreeSet<>();

  /**
   * For each offset that is read and not yet committed, its message's place in the broker's log.
   */
  private final NavigableMap<Long, Long> logOffsets = new TreeMap<>();

  private @Nullable CompletableFuture<RemotingCommand> pull;
  private long committed;
  private long next;
  private boolean stalled;
  private boolean leaving;
  private volatile @Nullable Deadline lock;
  private volatile boolean lost;

  QueueReader(Group group, Queue queue, Runnable onArrival) {
    this.group = group;
    this.queue = queue;
    this.onArrival = onArrival;
    committed = group.offset(queue);
    if (committed == Group.NOWHERE) {
      // An offset goes with its topic, so having one lets commit() notice a deletion.
      committed = group.start(queue);
      group.commit(queue, committed);
    }
    next = committed;
  }

  /** Returns the next message that has arrived, and keeps one pull under way. */
  @Nullable Taken take() {
    if (pull != null && pull.isDone()) {
      receive(pull);
    }
    if (leaving || isLost()) {
      return null;
    }
    MessageExt message = fetched.poll();
    if (message != null) {
      unsettled.add(message.getQueueOffset());
      logOffsets.put(message.getQueueOffset(), message.getCommitLogOffset());
    }
    if (fetched.isEmpty() && pull == null && !stalled && next - settledUpTo() < MAX_LEAD) {
      pull = group.pull(queue, next);
      var unused = pull.whenComplete((answer, failure) -> onArrival.run());
    }
    if (message == null) {
      return null;
    }
    Optional<String> defect = Pull.unpack(message);
    return new Taken(
        this,
        message.getQueueOffset(),
        Format.envelope(message),
        defect,
        message.getReconsumeTimes() > 0);
  }

  void settle(long offset) {
    // What was revoked is acknowledged without having been handled.
    if (!isLost()) {
      unsettled.remove(offset);
    }
  }

  /** Commits what is settled, unless the queue or the group's place in it has changed. */
  void commit() {
    if (isLost() || group.offset(queue) != committed) {
      lose();
      return;
    }
    stalled = false;
    long offset = settledUpTo();
    if (offset != committed) {
      group.commit(queue, offset);
      committed = offset;
    }
    Map.Entry<Long, Long> first = logOffsets.headMap(offset, false).firstEntry();
    // No commit is conditional, so the topic may have been made again just before this one.
    if (first != null && !isStillThere(first.getKey(), first.getValue())) {
      startOver();
    }
    logOffsets.headMap(offset).clear();
  }

  /** Delivers no more, and returns whether all that it delivered is settled. */
  boolean leave() {
    leaving = true;
    return unsettled.isEmpty();
  }

  boolean isLeaving() {
    return leaving;
  }

  void lockedUntil(Deadline until) {
    if (!isLost()) {
      lock = until;
    }
  }

  void lose() {
    lost = true;
  }

  /** Any thread may ask. */
  boolean isLost() {
    Deadline until = lock;
    if (until != null && until.hasPassed()) {
      lost = true;
    }
    return lost;
  }

  private long settledUpTo() {
    if (!unsettled.isEmpty()) {
      return unsettled.first();
    }
    return fetched.isEmpty() ? next : fetched.getFirst().getQueueOffset();
  }

  private void receive(CompletableFuture<RemotingCommand> answer) {
    pull = null;
    if (isLost()) {
      return;
    }
    try {
      Pull pulled = group.pulled(queue, answer);
      if (!pulled.moved()) {
        fetched.addAll(pulled.messages());
        next = Math.max(next, pulled.next());
      } else if (next < pulled.start()) {
        log.warn(
            "The broker has dropped offsets {} to {} of {} unread",
            next,
            pulled.start() - 1,
            queue);
        next = pulled.start();
      } else if (next > pulled.end()) {
        startOver();
      } else {
        lose(); // An operator has reset the group's offset.
      }
    } catch (UnavailableException e) {
      log.debug("A pull from {} failed", queue, e);
      stalled = true;
    }
  }

  private boolean isStillThere(long offset, long logOffset) {
    Pull now = group.peek(queue, offset);
    return now.messages().isEmpty()
        ? offset < now.start()
        : now.messages().get(0).getCommitLogOffset() == logOffset;
  }

  /** Offsets that were read now belong to other messages, and nothing says from where on. */
  private void startOver() {
    log.warn("{} is no longer the queue that was read. It is read again from its start.", queue);
    lose();
    group.commit(queue, group.start(queue));
  }
}
