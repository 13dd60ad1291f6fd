package dev.onceward;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes small random values, and spells each in many ways. */
final class RandomJson {
  private static final List<String> STRINGS =
      List.of("", "a", "1", "é", "😀", "\"", "\\", "] }", "n", "a,b");

  private final Random random;

  RandomJson(long seed) {
    random = new Random(seed);
  }

  /** Two results are equal in Java just if they mean the same in JSON. */
  Object value(int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 6)) {
      case 0 -> string();
      case 1 -> BigDecimal.valueOf(random.nextInt(41) - 20, random.nextInt(3)).stripTrailingZeros();
      case 2 -> random.nextBoolean();
      case 3 -> random.ints(random.nextInt(4)).mapToObj(i -> value(depth - 1)).toList();
      default -> object(depth);
    };
  }

  Map<String, Object> object(int depth) {
    Map<String, Object> fields = new HashMap<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      fields.put(string(), value(depth - 1));
    }
    return fields;
  }

  String spell(Object value) {
    List<String> items = new ArrayList<>();
    if (value instanceof Map<?, ?> fields) {
      fields.forEach((name, field) -> items.add(spell(name) + space() + ":" + spell(field)));
      Collections.shuffle(items, random);
      return "{" + space() + String.join("," + space(), items) + "}";
    }
    if (value instanceof List<?> elements) {
      elements.forEach(element -> items.add(spell(element)));
      return "[" + String.join(space() + ",", items) + space() + "]";
    }
    if (value instanceof BigDecimal number) {
      int shift = random.nextInt(5) - 2;
      return shift == 0
          ? number.setScale(random.nextInt(2, 5)).toPlainString()
          : number.movePointLeft(shift).toPlainString() + "e" + shift;
    }
    if (value instanceof String text) {
      if (random.nextBoolean()) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
      }
      text.chars().forEach(c -> items.add("\\u%04x".formatted(c)));
      return '"' + String.join("", items) + '"';
    }
    return value.toString();
  }

  private String string() {
    return STRINGS.get(random.nextInt(STRINGS.size()));
  }

  private String space() {
    return List.of("", "", " ", "\t").get(random.nextInt(4));
  }
}
