package dev.onceward.jdbc.internal;

import dev.onceward.LeaseStore;
import dev.onceward.internal.Inspector;
import dev.onceward.internal.ops.AuditLog;
import dev.onceward.internal.ops.QueueStats;
import dev.onceward.internal.ops.RecordStats;
import dev.onceward.internal.ops.ScopeStats;
import dev.onceward.internal.ops.Span;
import dev.onceward.internal.ops.Stub;
import dev.onceward.internal.queue.QueueStore;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/** An operator's way into a database. */
public final class Inspection extends Inspector {
  private final Database database;
  private final SqlStats stats;

  Inspection(Database database) {
    this.database = database;
    this.stats = new SqlStats(database);
  }

  /** Throws if the database does not hold our tables. */
  public static Inspection open(DataSource dataSource, String tablePrefix) {
    return new Inspection(Database.inspect(dataSource, tablePrefix));
  }

  @Override
  public List<String> names() {
    return names(stats.scopeNames(), stats.queueNames());
  }

  @Override
  public List<QueueStats> queueStats() {
    return stats.queues();
  }

  @Override
  public List<ScopeStats> scopeStats() {
    return stats.scopes();
  }

  @Override
  public RecordStats recordStats(String name, Span span) {
    return stats.records(name, span);
  }

  @Override
  public Optional<AuditLog> auditLog() {
    return Schema.has(database, "audit")
        ? Optional.of(new SqlAuditLog(database))
        : Optional.empty();
  }

  @Override
  protected long purgeKnown(String name, boolean dryRun) {
    return new Expiries(database, name).purge(dryRun);
  }

  @Override
  protected List<Stub> stubPage(String queue, boolean dead, long afterId) {
    return stats.stubs(queue, dead, afterId);
  }

  @Override
  protected LeaseStore.Scope scope(String name, LeaseStore.Terms terms) {
    return new SqlLeases(database, name, terms, null);
  }

  @Override
  protected QueueStore queues() {
    return new SqlQueueStore(database);
  }
}
