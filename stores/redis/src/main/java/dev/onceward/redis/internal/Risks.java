package dev.onceward.redis.internal;

import dev.onceward.internal.Text;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the settings by which a server can forget what it has confirmed. */
public final class Risks {
  private Risks() {}

  /** Reads INFO, which hosted servers allow where they forbid CONFIG. */
  public static List<String> of(Redis redis) {
    Set<String> risks = new LinkedHashSet<>();
    for (String text : redis.onPrimaries(primary -> primary.info())) {
      Map<String, String> info = new HashMap<>();
      text.lines()
          .map(line -> line.split(":", 2))
          .filter(pair -> pair.length == 2)
          .forEach(pair -> info.put(pair[0], pair[1]));
      String policy = info.getOrDefault("maxmemory_policy", "noeviction");
      if (!policy.equals("noeviction")) {
        risks.add(
            "has the eviction policy "
                + Text.printable(policy, 50)
                + ". When memory is full it will delete records, and their messages can take effect again. Set maxmemory-policy to noeviction.");
      }
      if ("0".equals(info.get("aof_enabled"))) {
        risks.add(
            "has no append-only file. A crash loses all since its last snapshot. Set appendonly to yes.");
      }
      if (!info.getOrDefault("connected_slaves", "0").equals("0") && !redis.waitsForReplicas()) {
        risks.add(
            "has replicas. A failover can lose its last writes. Waiting for replicas narrows that.");
      }
    }
    return risks.stream().map(risk -> redis.label() + " " + risk).toList();
  }
}
