package dev.onceward.storecontract;

import dev.onceward.internal.queue.MemoryQueueStore;

class MemoryQueueTest extends QueueContract {
  MemoryQueueTest() {
    super(new MemoryQueueStore());
  }
}
