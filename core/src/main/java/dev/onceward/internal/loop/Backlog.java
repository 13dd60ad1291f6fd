package dev.onceward.internal.loop;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The jobs that wait for a worker. Jobs of one lane keep their order and go to one worker at a
 * time; any idle worker takes any free lane, so a slow key holds up no other.
 */
final class Backlog {
  record Batch(List<Job> jobs, List<Object> lanes) {}

  private final Settings settings;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Map<Object, Queue<Job>> lanes = new LinkedHashMap<>();
  private final Set<Object> inUse = new HashSet<>();
  private int size;
  private boolean closed;

  Backlog(Settings settings) {
    this.settings = settings;
  }

  void add(List<Job> jobs) {
    change(
        () -> {
          for (Job job : jobs) {
            lanes.computeIfAbsent(laneOf(job), lane -> new ArrayDeque<>(1)).add(job);
          }
          size += jobs.size();
        });
  }

  /** Waits for a batch of what is already here. Returns nothing once the backlog is closed. */
  Optional<Batch> take() {
    lock.lock();
    try {
      while (!closed) {
        Batch batch = gather();
        if (!batch.jobs().isEmpty()) {
          return Optional.of(batch);
        }
        changed.awaitUninterruptibly();
      }
      return Optional.empty();
    } finally {
      lock.unlock();
    }
  }

  void finish(Batch batch) {
    change(() -> batch.lanes().forEach(inUse::remove));
  }

  /** What was not started stays unacknowledged, and its source delivers it again. */
  void close() {
    change(() -> closed = true);
  }

  private Batch gather() {
    int share = Math.min(settings.batchSize(), (size - 1) / settings.workers() + 1);
    Batch batch = new Batch(new ArrayList<>(), new ArrayList<>());
    Iterator<Map.Entry<Object, Queue<Job>>> oldestFirst = lanes.entrySet().iterator();
    while (batch.jobs().size() < share && oldestFirst.hasNext()) {
      Map.Entry<Object, Queue<Job>> lane = oldestFirst.next();
      Object name = lane.getKey();
      Queue<Job> jobs = lane.getValue();
      if (inUse.add(name)) {
        batch.lanes().add(name);
        while (batch.jobs().size() < settings.batchSize() && !jobs.isEmpty()) {
          batch.jobs().add(jobs.remove());
        }
        oldestFirst.remove();
        if (!jobs.isEmpty()) {
          lanes.put(name, jobs); // The batch is full, and the rest of this lane goes to the back.
          break;
        }
      }
    }
    size -= batch.jobs().size();
    return batch;
  }

  private Object laneOf(Job job) {
    if (settings.workers() == 1) {
      return this; // One lane: everything runs in the order of the source.
    }
    if (job.lane != null) {
      return job.lane;
    }
    return job.keyless == null ? job.key() : job; // Twins need not wait for each other's commit.
  }

  private void change(Runnable change) {
    lock.lock();
    try {
      change.run();
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
