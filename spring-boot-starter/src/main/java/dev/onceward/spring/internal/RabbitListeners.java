package dev.onceward.spring.internal;

import com.rabbitmq.client.Channel;
import dev.onceward.OncewardException;
import dev.onceward.UnavailableException;
import dev.onceward.internal.Backoff;
import dev.onceward.internal.Text;
import dev.onceward.spring.Idempotent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.rabbit.connection.RabbitUtils;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareBatchMessageListener;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ObjectUtils;

/**
 * Replaces Spring AMQP's default error handling, which drops what it cannot convert, and requeues
 * the rest without a pause until a quorum queue drops it.
 */
record RabbitListeners(BeanFactory beans, Stores stores) implements Background.Listeners {
  private static final Logger log = LoggerFactory.getLogger(Idempotent.class);
  private static final Backoff PARKING_FAILED =
      new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));

  @Override
  public List<ParkingLot> protect() {
    List<ParkingLot> lots = new ArrayList<>();
    beans.getBeanProvider(RabbitListenerEndpointRegistry.class).stream()
        // Their interface is in another package on Boot 3, so it must not be named.
        .flatMap(registry -> Stream.of(registry.getListenerContainers().toArray()))
        .forEach(
            each -> {
              if (each instanceof AbstractMessageListenerContainer container
                  && container.getMessageListener()
                      instanceof ChannelAwareMessageListener listener) {
                protect(container, listener).ifPresent(lots::add);
              }
            });
    return lots;
  }

  private Optional<ParkingLot> protect(
      AbstractMessageListenerContainer container, ChannelAwareMessageListener listener) {
    String name =
        Stream.of(container.getQueueNames()).sorted().collect(Collectors.joining(",", "amqp@", ""));
    if (hasOwnHandling(container)) {
      log.warn(
          "The AMQP listener {} keeps its own error handling. It can drop messages, unless its queue has a dead-letter exchange.",
          name);
      return Optional.empty();
    }
    if (name.startsWith("amqp@spring.gen-") || name.equals("amqp@")) {
      return Optional
          .empty(); // An anonymous queue has another name in each run, and nobody would retry its
      // messages.
    }
    ParkingLot lot =
        new ParkingLot(
            name,
            stores,
            container::isRunning,
            message -> deliver(container, listener, RabbitMessages.messageOf(message)));
    ProxyFactory proxy = new ProxyFactory(listener);
    proxy.addAdvice(
        (MethodInterceptor)
            call ->
                call.getMethod().getName().startsWith("onMessage")
                    ? parkOnFailure(call, lot, container)
                    : call.proceed());
    container.setupMessageListener((MessageListener) proxy.getProxy());
    return Optional.of(lot);
  }

  /** Also in a transaction, where parking would commit the failed attempt. Not all have getters. */
  private static boolean hasOwnHandling(AbstractMessageListenerContainer container) {
    DirectFieldAccessor fields = new DirectFieldAccessor(container);
    return container.getAcknowledgeMode() != AcknowledgeMode.AUTO
        || container.isChannelTransacted()
        || fields.getPropertyValue("transactionManager") != null
        || !ObjectUtils.isEmpty(fields.getPropertyValue("adviceChain"))
        || Boolean.FALSE.equals(fields.getPropertyValue("defaultRequeueRejected"))
        || !ObjectUtils.nullSafeClassName(fields.getPropertyValue("errorHandler"))
            .matches("org\\.springframework\\..*\\.ConditionalRejectingErrorHandler");
  }

  private static @Nullable Object parkOnFailure(
      MethodInvocation call, ParkingLot lot, AbstractMessageListenerContainer container)
      throws Throwable {
    try {
      return call.proceed();
    } catch (Exception failure) {
      if (Text.hasCause(failure, AmqpRejectAndDontRequeueException.class)) {
        throw failure; // The listener itself wants it gone.
      }
      Object delivered = call.getArguments()[0];
      for (Object message :
          delivered instanceof List<?> batch ? batch : Collections.singletonList(delivered)) {
        park(lot, (Message) message, failure, container);
      }
      return null;
    }
  }

  /**
   * Holds on to the message during an outage: each requeue would count against a quorum queue's
   * limit.
   */
  private static void park(
      ParkingLot lot,
      Message message,
      Exception failure,
      AbstractMessageListenerContainer container) {
    for (int failures = 1; ; failures++) {
      try {
        lot.park(RabbitMessages.envelopeOf(message), failure);
        return;
      } catch (RuntimeException e) {
        if (!container.isActive() || !(e instanceof OncewardException)) {
          throw new ImmediateRequeueAmqpException(e);
        }
        if (failures == 1) {
          log.warn(
              "A message of {} waits until it can be parked: {}", lot.name(), Text.describe(e));
        }
        PARKING_FAILED.sleepAfter(failures);
      }
    }
  }

  /** A listener that returns a value needs a channel to send it on. */
  private static void deliver(
      AbstractMessageListenerContainer container,
      ChannelAwareMessageListener listener,
      Message message) {
    Channel channel = null;
    try {
      channel = container.getConnectionFactory().createConnection().createChannel(false);
      if (listener instanceof ChannelAwareBatchMessageListener batch) {
        batch.onMessageBatch(List.of(message), channel);
      } else {
        listener.onMessage(message, channel);
      }
    } catch (Exception e) {
      throw channel == null
          ? new UnavailableException("RabbitMQ is unreachable.", e)
          : new OncewardException("The listener failed.", e);
    } finally {
      RabbitUtils.closeChannel(channel);
    }
  }
}
