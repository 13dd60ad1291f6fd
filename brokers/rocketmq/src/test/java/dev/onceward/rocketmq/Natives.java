package dev.onceward.rocketmq;

import dev.onceward.testkit.internal.Loopback;
import dev.onceward.testservers.RocketServer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.MQClientManager;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;

/** RocketMQ's own producer and consumer, on the shared server. */
final class Natives {
  private static final int TIMEOUT_MILLIS = 60_000;

  private static DefaultMQProducer producer;

  static {
    // Where the client would look for name servers on the web.
    System.setProperty("rocketmq.namesrv.domain", Loopback.HOST + ":" + Loopback.freePort());
  }

  private Natives() {}

  static void send(Message message) {
    try {
      producer().send(message, TIMEOUT_MILLIS);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static void deleteTopic(String topic) {
    try {
      MQClientAPIImpl api =
          MQClientManager.getInstance()
              .getOrCreateMQClientInstance(producer())
              .getMQClientAPIImpl();
      String broker =
          api.getTopicRouteInfoFromNameServer(topic, TIMEOUT_MILLIS)
              .getBrokerDatas()
              .get(0)
              .selectBrokerAddr();
      api.deleteTopicInBroker(broker, topic, TIMEOUT_MILLIS);
      api.deleteTopicInNameServer(RocketServer.shared().address(), topic, TIMEOUT_MILLIS);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static DefaultMQPushConsumer listen(String topic, MessageListenerConcurrently listener)
      throws MQClientException {
    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(RocketBroker.groupOf(topic));
    consumer.setNamesrvAddr(RocketServer.shared().address());
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setAwaitTerminationMillisWhenShutdown(TIMEOUT_MILLIS);
    consumer.subscribe(topic, "*");
    consumer.registerMessageListener(listener);
    consumer.start();
    return consumer;
  }

  private static synchronized DefaultMQProducer producer() throws MQClientException {
    if (producer == null) {
      producer = new DefaultMQProducer("natives");
      producer.setNamesrvAddr(RocketServer.shared().address());
      producer.start();
    }
    return producer;
  }
}
