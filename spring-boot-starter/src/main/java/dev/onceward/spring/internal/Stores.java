package dev.onceward.spring.internal;

import dev.onceward.DurableQueue;
import dev.onceward.Inbox;
import dev.onceward.Key;
import dev.onceward.Lease;
import dev.onceward.LeaseStore;
import dev.onceward.LeasedInbox;
import dev.onceward.Monitor;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.jdbc.JdbcLeaseStore;
import dev.onceward.jdbc.JdbcOutbox;
import dev.onceward.jdbc.JdbcQueue;
import dev.onceward.redis.RedisStore;
import dev.onceward.spring.Inboxes;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.ClassUtils;

/** The application's stores, each opened when it is first needed. */
final class Stores implements Inboxes, AutoCloseable {

  private final BeanFactory beans;
  private final OncewardProperties properties;
  private final Memo<String, JdbcInbox> atomic = new Memo<>();
  private final Memo<List<Object>, LeasedInbox> leased = new Memo<>();
  private final Memo<String, Object> shared = new Memo<>();
  private final Memo<String, Monitoring> monitoring = new Memo<>();

  @SuppressWarnings("ThreadLocalUsage") // It is removed after each call.
  private final ThreadLocal<Lease> currentLease = new ThreadLocal<>();

  private volatile boolean wantsOutbox;

  Stores(BeanFactory beans, OncewardProperties properties) {
    this.beans = beans;
    this.properties = properties;
  }

  OncewardProperties properties() {
    return properties;
  }

  /**
   * Returns the data source without Spring's proxy, which would hand out the caller's transaction.
   */
  DataSource dataSource() {
    String name = properties.dataSource();
    DataSource source =
        name != null
            ? beans.getBean(name, DataSource.class)
            : beans.getBeanProvider(DataSource.class).getIfUnique();
    if (source == null) {
      throw new IllegalStateException(
          "Onceward needs one DataSource bean. If there are several, name it in onceward.data-source.");
    }
    return source instanceof TransactionAwareDataSourceProxy proxy
        ? Objects.requireNonNull(proxy.getTargetDataSource())
        : source;
  }

  @Override
  public JdbcInbox atomic(String scope) {
    return atomic.get(
        scope,
        () -> {
          JdbcInbox.Builder inbox =
              JdbcInbox.builder(dataSource(), scope)
                  .tablePrefix(properties.tablePrefix())
                  .monitor(monitor())
                  .maxWait(OncewardProperties.duration(properties.maxWait()));
          watchDatabase();
          properties.retentionOf(scope).ifPresentOrElse(inbox::retention, inbox::keepForever);
          return schema(inbox, JdbcInbox.Builder::validateOnly).build();
        });
  }

  @Override
  public LeasedInbox leased(String scope) {
    return leased(scope, false);
  }

  LeasedInbox leased(String scope, boolean holds) {
    return leased.get(
        List.of(scope, holds),
        () -> {
          LeasedInbox.Builder inbox =
              LeasedInbox.builder(leaseStore(), scope)
                  .monitor(monitor())
                  .lease(OncewardProperties.duration(properties.lease()));
          properties.retentionOf(scope).ifPresentOrElse(inbox::retention, inbox::keepForever);
          return (holds ? inbox.holdInDoubt() : inbox).build();
        });
  }

  @Override
  public Lease lease() {
    Lease lease = currentLease.get();
    if (lease == null) {
      throw new IllegalStateException(
          "This thread is in no @Idempotent method with a leased mode.");
    }
    return lease;
  }

  /** Makes {@code lease} the thread's until the result is closed. */
  AutoCloseable enter(Lease lease) {
    Lease outer = currentLease.get();
    currentLease.set(lease);
    return outer == null ? currentLease::remove : () -> currentLease.set(outer);
  }

  /** Returns the queue: the database's, or that of Redis in an application without one. */
  DurableQueue queue() {
    if (properties.redisUrl() != null
        && beans.getBeanProvider(DataSource.class).stream().findAny().isEmpty()) {
      return (DurableQueue) shared.get("redis queue", () -> OnRedis.queue(leaseStore()));
    }
    watchDatabase();
    return sqlQueue();
  }

  /** Notes that the application has an outbox. */
  void wantOutbox() {
    wantsOutbox = true;
  }

  boolean wantsOutbox() {
    return wantsOutbox;
  }

  JdbcOutbox outbox() {
    return (JdbcOutbox)
        shared.get(
            "outbox",
            () -> {
              watchDatabase();
              return schema(
                      JdbcOutbox.builder(dataSource(), properties.outbox())
                          .tablePrefix(properties.tablePrefix())
                          .monitor(monitor()),
                      JdbcOutbox.Builder::validateOnly)
                  .build();
            });
  }

  Monitor monitor() {
    return monitoring().monitor();
  }

  /** Returns the inboxes that are open. */
  List<Inbox<?>> inboxes() {
    return Stream.<Inbox<?>>concat(atomic.values().stream(), leased.values().stream()).toList();
  }

  /** Throws if the store of an open inbox does not answer. */
  void probe() {
    Stream.of(atomic, leased)
        .forEach(
            kind ->
                kind.values().stream().findAny().ifPresent(inbox -> inbox.lookup(Key.of("probe"))));
  }

  @Override
  public void close() throws Exception {
    monitoring.values().forEach(Monitoring::close);
    inboxes().forEach(Inbox::close);
    for (Object own : shared.values()) {
      if (own instanceof AutoCloseable connection) {
        connection.close();
      }
    }
  }

  private LeaseStore leaseStore() {
    String url = properties.redisUrl();
    if (url == null) {
      return beans
          .getBeanProvider(LeaseStore.class)
          .getIfAvailable(
              () -> {
                watchDatabase();
                return schema(
                        JdbcLeaseStore.builder(dataSource()).tablePrefix(properties.tablePrefix()),
                        JdbcLeaseStore.Builder::validateOnly)
                    .build();
              });
    }
    if (!ClassUtils.isPresent("dev.onceward.redis.RedisStore", Stores.class.getClassLoader())) {
      throw new IllegalStateException(
          "onceward.redis-url needs the dependency dev.onceward:onceward-redis.");
    }
    LeaseStore redis = (LeaseStore) shared.get("redis", () -> OnRedis.connect(url));
    monitoring().watch("redis", () -> OnRedis.queue(redis));
    return redis;
  }

  private DurableQueue sqlQueue() {
    return (DurableQueue)
        shared.get(
            "sql queue",
            () ->
                schema(
                        JdbcQueue.builder(dataSource()).tablePrefix(properties.tablePrefix()),
                        JdbcQueue.Builder::validateOnly)
                    .build());
  }

  /** A store gets its gauges at its first use, so that metrics alone make no tables. */
  private void watchDatabase() {
    monitoring().watch("sql", this::sqlQueue);
  }

  private Monitoring monitoring() {
    return monitoring.get("", () -> new Monitoring(beans));
  }

  private <B> B schema(B builder, UnaryOperator<B> validateOnly) {
    return properties.createSchema() ? builder : validateOnly.apply(builder);
  }

  /** Is loaded only where the optional module is there. */
  private static final class OnRedis {
    static LeaseStore connect(String url) {
      return RedisStore.connect(url);
    }

    static DurableQueue queue(LeaseStore store) {
      return ((RedisStore) store).queue();
    }
  }
}
