package dev.onceward.spring.internal;

import dev.onceward.AtomicInbox;
import dev.onceward.Key;
import dev.onceward.LeasedInbox;
import dev.onceward.jdbc.JdbcInbox;
import dev.onceward.spring.Idempotent;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.List;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;

/** Sends each call of an annotated method through its inbox. */
final class IdempotentAdvisor extends DefaultPointcutAdvisor {
  /** A method with its inbox. */
  private record Route(GuardedMethod guarded, Guard guard) {}

  /** Takes one call through a method's inbox. */
  private interface Guard {
    @Nullable Object settle(Invocation invocation, List<Key> keys) throws Throwable;
  }

  private final transient BeanFactory beans;
  private final transient Memo<MethodClassKey, Route> routes = new Memo<>();

  IdempotentAdvisor(BeanFactory beans) {
    this.beans = beans;
    setPointcut(new AnnotationMatchingPointcut(null, Idempotent.class, true));
    setAdvice((MethodInterceptor) this::invoke);
    // Just outside @Transactional, and inside security, which a stored reply must not bypass.
    setOrder(Ordered.LOWEST_PRECEDENCE - 1);
  }

  /** Checks the method's transaction and opens its inbox, so that a fault shows at start-up. */
  void prepare(Method method, Class<?> owner) {
    route(method, owner);
  }

  private @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Route route =
        route(call.getMethod(), AopUtils.getTargetClass(Objects.requireNonNull(call.getThis())));
    @Nullable Object[] arguments = call.getArguments().clone();
    Runnable acknowledge = LateAcknowledgment.replace(route.guarded.method, arguments);
    Invocation invocation = new Invocation(route.guarded, call, arguments);
    List<Key> keys = invocation.keys();
    try {
      Object result = route.guard.settle(invocation, keys);
      acknowledge.run();
      return result;
    } catch (Exception e) {
      FailedKeys.note(e, keys);
      throw e;
    }
  }

  private Route route(Method called, Class<?> owner) {
    return routes.get(
        new MethodClassKey(called, owner),
        () -> {
          GuardedMethod guarded =
              GuardedMethod.of(AopUtils.getMostSpecificMethod(called, owner), owner);
          Stores stores = beans.getBean(Stores.class);
          return new Route(
              guarded,
              guarded.annotation.mode() == Idempotent.Mode.ATOMIC
                  ? atomic(guarded, stores)
                  : leased(guarded.annotation, stores));
        });
  }

  private Guard atomic(GuardedMethod guarded, Stores stores) {
    Transactions transactions = new Transactions(guarded, stores, beans);
    JdbcInbox inbox = stores.atomic(guarded.annotation.scope());
    return (invocation, keys) ->
        transactions.run(
            connection -> {
              AtomicInbox<Connection> joined = inbox.in(connection);
              if (!guarded.keys.isPerItem()) {
                return invocation.once(joined, keys.get(0), any -> () -> {});
              }
              invocation.onceAll(joined, keys);
              return null;
            });
  }

  private static Guard leased(Idempotent annotation, Stores stores) {
    LeasedInbox inbox =
        stores.leased(annotation.scope(), annotation.mode() == Idempotent.Mode.HELD);
    return (invocation, keys) -> invocation.once(inbox, keys.get(0), stores::enter);
  }
}
