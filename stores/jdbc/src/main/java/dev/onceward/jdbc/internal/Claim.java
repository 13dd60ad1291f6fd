package dev.onceward.jdbc.internal;

import dev.onceward.Key;
import dev.onceward.Outcome;
import dev.onceward.internal.Deadline;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Claims a batch of keys inside one transaction, and knows which of them are fresh. */
final class Claim implements Claimed {
  private static final AtomicLong TOKENS = new AtomicLong(new SecureRandom().nextLong());

  private final Records records;
  private final Connection connection;
  private final long token = nextToken();
  private final List<RowKey> rowKeys = new ArrayList<>();
  private final Map<RowKey, Key> firstCopies = new HashMap<>();
  private final Set<RowKey> inserted = new HashSet<>();
  private final Map<RowKey, Records.Stored> stored = new HashMap<>();
  private final List<Outcome> outcomes = new ArrayList<>();

  Claim(Records records, Connection connection, List<Key> keys, Deadline deadline)
      throws SQLException {
    this.records = records;
    this.connection = connection;
    for (Key key : keys) {
      RowKey rowKey = RowKey.of(key);
      rowKeys.add(rowKey);
      firstCopies.putIfAbsent(rowKey, key);
    }
    insert(keys.stream().anyMatch(key -> key.fingerprint().isPresent()), deadline);

    Set<RowKey> unseen = new HashSet<>(inserted);
    for (int i = 0; i < keys.size(); i++) {
      boolean fresh = unseen.remove(rowKeys.get(i));
      if (!fresh && conflicts(keys.get(i), rowKeys.get(i))) {
        break;
      }
      outcomes.add(fresh ? Outcome.APPLIED : Outcome.DUPLICATE);
    }
  }

  /** Returns a number by which a transaction knows its own rows. */
  static long nextToken() {
    return TOKENS.incrementAndGet();
  }

  @Override
  public List<Outcome> outcomes() {
    return outcomes;
  }

  @Override
  public boolean isIntact() throws SQLException {
    RowKey any = inserted.iterator().next();
    Records.Stored record = records.select(connection, List.of(any)).get(any);
    return record != null && record.claim() == token;
  }

  private void insert(boolean hasFingerprints, Deadline deadline) throws SQLException {
    List<RowKey> sorted = new ArrayList<>(firstCopies.keySet());
    Collections.sort(sorted);
    Optional<Set<RowKey>> returned =
        records.insert(connection, sorted, this::firstFingerprint, token, deadline);
    if (returned.isPresent()) {
      inserted.addAll(returned.get());
      if (hasFingerprints) {
        sorted.removeIf(inserted::contains);
        stored.putAll(records.select(connection, sorted));
      }
    } else {
      // Row counts depend on driver flags. But a transaction always sees its own rows, and the
      // insert raised no error, so every key without our token has somebody else's committed row.
      stored.putAll(records.select(connection, sorted));
      for (Records.Stored record : stored.values()) {
        if (record.claim() == token) {
          inserted.add(record.key());
        }
      }
    }
  }

  private boolean conflicts(Key key, RowKey rowKey) throws SQLException {
    Optional<byte[]> fingerprint = key.fingerprint();
    if (fingerprint.isEmpty()) {
      return false;
    }
    byte[] recorded;
    if (inserted.contains(rowKey)) {
      recorded = firstFingerprint(rowKey);
    } else {
      Records.Stored record = stored.get(rowKey);
      recorded = (record != null ? record : records.selectTwin(connection, rowKey)).fingerprint();
    }
    return recorded != null && !Arrays.equals(recorded, fingerprint.get());
  }

  private byte @Nullable [] firstFingerprint(RowKey rowKey) {
    Key first = firstCopies.get(rowKey);
    return first == null ? null : first.fingerprint().orElse(null);
  }
}
