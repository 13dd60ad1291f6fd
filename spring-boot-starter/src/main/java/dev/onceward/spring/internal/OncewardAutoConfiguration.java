package dev.onceward.spring.internal;

import dev.onceward.DurableQueue;
import dev.onceward.spring.Outbox;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Sets Onceward up. Nothing here connects before the application's own beans and migrations are
 * done.
 */
@AutoConfiguration
@EnableConfigurationProperties(OncewardProperties.class)
@Import({OncewardAutoConfiguration.Proxies.class, HealthRegistrar.class})
public class OncewardAutoConfiguration {
  /** Makes proxies even where the application has switched Boot's AOP off. */
  static final class Proxies implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static IdempotentAdvisor oncewardAdvisor(BeanFactory beans) {
    return new IdempotentAdvisor(beans);
  }

  @Bean
  @Lazy(false)
  static StartupCheck oncewardStartupCheck(BeanFactory beans) {
    return new StartupCheck(beans);
  }

  @Bean
  Stores oncewardInboxes(BeanFactory beans, OncewardProperties properties) {
    return new Stores(beans, properties);
  }

  @Bean
  @Lazy
  @ConditionalOnMissingBean
  DurableQueue oncewardQueue(Stores stores) {
    return stores.queue();
  }

  @Bean
  @Lazy
  Outbox oncewardOutbox(Stores stores) {
    stores.wantOutbox();
    return message -> stores.outbox().send(Transactions.current(stores.dataSource()), message);
  }

  @Bean
  Background oncewardBackground(BeanFactory beans, Stores stores) {
    return new Background(beans, stores);
  }

  @Bean
  @ConditionalOnClass(name = "org.springframework.kafka.config.KafkaListenerEndpointRegistry")
  Background.Listeners oncewardKafkaListeners(BeanFactory beans, Stores stores) {
    return new KafkaListeners(beans, stores);
  }

  @Bean
  @ConditionalOnClass(
      name = "org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry")
  Background.Listeners oncewardRabbitListeners(BeanFactory beans, Stores stores) {
    return new RabbitListeners(beans, stores);
  }
}
