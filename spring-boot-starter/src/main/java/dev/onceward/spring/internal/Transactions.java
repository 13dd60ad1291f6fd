package dev.onceward.spring.internal;

import dev.onceward.internal.Backoff;
import dev.onceward.internal.Text;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;
import org.springframework.util.StringUtils;

/** The Spring transaction in which one atomic method and its record commit. */
final class Transactions {
  private static final int DEADLOCK_TRIES = 10;
  private static final Backoff CONTENTION =
      new Backoff(Duration.ofMillis(2), Duration.ofMillis(100));
  private static final Set<Integer> APART =
      Set.of(
          TransactionDefinition.PROPAGATION_REQUIRES_NEW,
          TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
          TransactionDefinition.PROPAGATION_NEVER);

  /** What runs in the transaction. */
  interface Work {
    @Nullable Object run(Connection connection) throws Throwable;
  }

  private final DataSource dataSource;
  private final PlatformTransactionManager manager;
  private final DefaultTransactionDefinition definition;

  /**
   * Takes the method's own {@code @Transactional} settings, and refuses those that would part it
   * from its record.
   */
  Transactions(GuardedMethod guarded, Stores stores, BeanFactory beans) {
    Method method = guarded.method;
    TransactionAttribute own =
        new AnnotationTransactionAttributeSource(false)
            .getTransactionAttribute(method, guarded.owner);
    this.dataSource = stores.dataSource();
    this.definition =
        own == null ? new DefaultTransactionDefinition() : new DefaultTransactionDefinition(own);
    if (APART.contains(definition.getPropagationBehavior()) || definition.isReadOnly()) {
      throw GuardedMethod.refusal(
          method,
          "its @Transactional is read-only, or does not join the transaction of its record.");
    }
    if (definition.getPropagationBehavior() == TransactionDefinition.PROPAGATION_SUPPORTS) {
      definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
    }
    definition.setName(GuardedMethod.nameOf(method));
    String named = own == null ? null : own.getQualifier();
    boolean unnamed = !StringUtils.hasLength(named);
    String qualifier = unnamed ? stores.properties().transactionManager() : named;
    PlatformTransactionManager found =
        qualifier == null
            ? beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique()
            : BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                beans, PlatformTransactionManager.class, qualifier);
    if (found == null) {
      throw GuardedMethod.refusal(
          method,
          "it needs one transaction manager. If there are several, name it in onceward.transaction-manager.");
    }
    if (own != null
        && unnamed
        && !found.equals(beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique())) {
      throw GuardedMethod.refusal(
          method,
          "its @Transactional would use another transaction manager than its record. Name the manager there too.");
    }
    this.manager = found;
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
    Object managed =
        properties.isReadableProperty("dataSource")
            ? properties.getPropertyValue("dataSource")
            : null;
    if (managed == null
        || !TransactionSynchronizationUtils.unwrapResourceIfNecessary(managed)
            .equals(TransactionSynchronizationUtils.unwrapResourceIfNecessary(dataSource))) {
      throw GuardedMethod.refusal(
          method,
          "its transaction manager and the inbox use different data sources, so the record would not commit with its work. Set onceward.data-source or onceward.transaction-manager.");
    }
  }

  /** Returns the connection of the current transaction on {@code dataSource}. */
  static Connection current(DataSource dataSource) {
    if (!(TransactionSynchronizationManager.getResource(dataSource)
            instanceof ConnectionHolder holder)
        || !TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new IllegalStateException(
          "There is no transaction on Onceward's data source. Add @Transactional or @Idempotent.");
    }
    return holder.getConnection();
  }

  /**
   * Any failure rolls back, or dooms the caller's transaction. A savepoint would not do: JPA may
   * yet flush what the method has changed, without its record.
   */
  @Nullable Object run(Work work) throws Throwable {
    for (int tries = 1; ; tries++) {
      TransactionStatus status = manager.getTransaction(definition);
      boolean own = status.isNewTransaction();
      try {
        Object result = work.run(current(dataSource));
        manager.commit(status);
        return result;
      } catch (Throwable failure) {
        if (!status.isCompleted()) {
          rollBack(status, failure);
        }
        if (!own || tries == DEADLOCK_TRIES || !isDeadlock(failure)) {
          throw failure;
        }
      }
      CONTENTION.sleepAfter(tries);
    }
  }

  private void rollBack(TransactionStatus status, Throwable failure) {
    try {
      manager.rollback(status);
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  private static boolean isDeadlock(Throwable failure) {
    return Text.causes(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof SQLException e && isDeadlock(e.getSQLState(), e.getErrorCode()));
  }

  /** MariaDB's 1020, a row that has changed since the snapshot, has only the general state. */
  private static boolean isDeadlock(@Nullable String state, int code) {
    return "40001".equals(state)
        || "40P01".equals(state)
        || ("HY000".equals(state) && code == 1020);
  }
}
