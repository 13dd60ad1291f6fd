package dev.onceward.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.OncewardException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Keeps a message's keys, values and headers, which may be any objects, as a type and bytes. */
final class Values {
  private static final String NULL = "null";
  private static final String BYTES = "bytes";
  private static final String TEXT = "text";

  private Values() {}

  static String typeOf(@Nullable Object value) {
    if (value instanceof Map || value instanceof List) {
      return (value instanceof Map ? Map.class : List.class).getName();
    }
    return value == null
        ? NULL
        : value instanceof byte[]
            ? BYTES
            : value instanceof String ? TEXT : value.getClass().getName();
  }

  /** Throws unless the bytes give an object of the same class again. */
  static byte[] bytesOf(@Nullable Object value) {
    return value == null
        ? new byte[0]
        : value instanceof byte[] || value instanceof String
            ? Codecs.content(value)
            : Codecs.of(classOf(typeOf(value))).encode(value);
  }

  /** Refuses a list or a map whose items would come back as other types. */
  static void requireFaithful(@Nullable Object value) {
    if ((value instanceof Map || value instanceof List)
        && !value.equals(read(typeOf(value), bytesOf(value)))) {
      throw new OncewardException(
          "A list or a map of objects cannot be parked: their types would be lost.");
    }
  }

  static @Nullable Object read(String type, byte[] bytes) {
    return switch (type) {
      case NULL -> null;
      case BYTES -> bytes;
      case TEXT -> new String(bytes, UTF_8);
      default -> Codecs.of(classOf(type)).decode(bytes);
    };
  }

  /** Returns type and value as one text, which is readable unless the value is bytes. */
  static String toText(@Nullable Object value) {
    return typeOf(value)
        + " "
        + (value instanceof byte[] bytes
            ? Base64.getEncoder().encodeToString(bytes)
            : new String(bytesOf(value), UTF_8));
  }

  static @Nullable Object fromText(String text) {
    String[] sides = text.split(" ", 2);
    return read(
        sides[0],
        sides[0].equals(BYTES) ? Base64.getDecoder().decode(sides[1]) : sides[1].getBytes(UTF_8));
  }

  private static Class<?> classOf(String type) {
    return ClassUtils.resolveClassName(type, ClassUtils.getDefaultClassLoader());
  }
}
