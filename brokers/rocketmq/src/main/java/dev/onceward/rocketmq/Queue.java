package dev.onceward.rocketmq;

import org.apache.rocketmq.common.message.MessageQueue;

/** One queue of a topic, and the address of the master that stores it. */
record Queue(String topic, String brokerName, int id, String address) {
  MessageQueue toNative() {
    return new MessageQueue(topic, brokerName, id);
  }

  @Override
  public String toString() {
    return topic + ", queue " + id + " on " + brokerName;
  }
}
