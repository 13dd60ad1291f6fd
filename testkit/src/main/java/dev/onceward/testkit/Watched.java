package dev.onceward.testkit;

import dev.onceward.UnavailableException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Turns the calls of an interface into steps. */
final class Watched {
  private Watched() {}

  static <T> T of(Class<T> type, T target) {
    if (!type.isInterface()) {
      throw new IllegalArgumentException("Only an interface can be watched, not " + type + ".");
    }
    return proxy(
        type,
        (proxy, method, args) ->
            Attempt.step(
                type.getSimpleName() + "." + method.getName(),
                () -> new UnavailableException("The crash test made this call fail."),
                () -> call(target, method, args)));
  }

  /** Returns a proxy that answers the methods of Object by its own identity. */
  static <T> T proxy(Class<T> type, InvocationHandler handler) {
    InvocationHandler withIdentity =
        (proxy, method, args) -> {
          if (method.getDeclaringClass() != Object.class) {
            return handler.invoke(proxy, method, args);
          }
          return switch (method.getName()) {
            case "equals" -> proxy == args[0];
            case "hashCode" -> System.identityHashCode(proxy);
            default -> "a watched " + type.getSimpleName();
          };
        };
    return type.cast(
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, withIdentity));
  }

  static @Nullable Object call(Object target, Method method, Object @Nullable [] args)
      throws Throwable {
    try {
      method.trySetAccessible(); // A test's own interface is seldom public.
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
