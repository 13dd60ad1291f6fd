package dev.onceward.jdbc.internal;

import dev.onceward.AtomicInbox;
import dev.onceward.Call;
import dev.onceward.Codec;
import dev.onceward.Effect;
import dev.onceward.Key;
import dev.onceward.MessageEffect;
import dev.onceward.Outcome;
import dev.onceward.Receipt;
import dev.onceward.Reply;
import dev.onceward.internal.BatchKeys;
import dev.onceward.internal.Joinable;
import dev.onceward.internal.Replies;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Turns each method of the inbox into a {@link Settlement}, in our transaction or the caller's. */
public final class SqlInbox implements AtomicInbox<Connection>, Joinable {
  public static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(30);

  private final Database database;
  private final Records records;
  private final Duration maxWait;
  private final @Nullable Connection joined;
  private final Settler settler;

  public SqlInbox(Database database, Records records, Duration maxWait) {
    this(database, records, maxWait, null);
  }

  private SqlInbox(
      Database database, Records records, Duration maxWait, @Nullable Connection joined) {
    this.database = database;
    this.records = records;
    this.maxWait = maxWait;
    this.joined = joined;
    this.settler =
        new Settler(
            new Attempt(
                database,
                records.scope(),
                (connection, keys, deadline) -> new Claim(records, connection, keys, deadline),
                joined),
            maxWait);
  }

  public SqlInbox joined(Connection connection) {
    return new SqlInbox(database, records, maxWait, connection);
  }

  @Override
  public <E extends Exception> Outcome once(Key key, Effect<Connection, E> effect) throws E {
    Objects.requireNonNull(effect, "effect");
    return settler.<E>one(key, (db, fresh) -> effect.run(db));
  }

  @Override
  public <M> List<Outcome> onceEach(
      List<? extends M> messages,
      Function<? super M, Key> key,
      MessageEffect<Connection, M> effect) {
    Objects.requireNonNull(effect, "effect");
    List<M> batch = new ArrayList<>(messages);
    return settler.batch(batch, key, (db, fresh) -> effect.run(db, batch.get(fresh.get(0))));
  }

  @Override
  public <M> List<Outcome> onceAll(
      List<? extends M> messages,
      Function<? super M, Key> key,
      MessageEffect<Connection, List<M>> effect) {
    Objects.requireNonNull(effect, "effect");
    List<M> batch = new ArrayList<>(messages);
    return settler.all(batch, key, effect);
  }

  @Override
  public <R extends @Nullable Object, E extends Exception> Reply<R> call(
      Key key, Codec<R> codec, Call<Connection, R, E> call) throws E {
    Objects.requireNonNull(codec, "codec");
    Objects.requireNonNull(call, "call");
    var work =
        new Attempt.Work() {
          @Nullable Reply<R> reply;

          @Override
          public void run(Connection db, List<Integer> fresh) throws E {
            reply = new Reply<>(Outcome.APPLIED, call.run(db));
          }

          @Override
          public void finish(Connection connection, List<Outcome> outcomes) throws SQLException {
            RowKey rowKey = RowKey.of(key);
            if (outcomes.get(0) == Outcome.APPLIED) {
              R value = Objects.requireNonNull(reply).value();
              records.updateReply(connection, rowKey, Replies.encode(codec, value));
            } else {
              byte[] stored = records.selectReply(connection, rowKey).orElse(null);
              reply = new Reply<>(Outcome.DUPLICATE, Replies.decode(key, codec, stored));
            }
          }
        };
    settler.<E>one(key, work);
    return Objects.requireNonNull(work.reply);
  }

  @Override
  public Optional<Receipt> lookup(Key key) {
    RowKey rowKey = RowKey.of(BatchKeys.require(key));
    Database.Work<Optional<Receipt>> lookup = connection -> records.lookup(connection, rowKey);
    return joined == null ? database.read(lookup) : database.within(joined, lookup);
  }

  public Optional<Receipt> lookup(Key key, DataSource replica) {
    RowKey rowKey = RowKey.of(BatchKeys.require(key));
    return database.at(replica).read(connection -> records.lookup(connection, rowKey));
  }

  @Override
  public boolean forget(Key key) {
    RowKey rowKey = RowKey.of(BatchKeys.require(key));
    Database.Work<Boolean> delete = connection -> records.delete(connection, rowKey);
    return joined == null ? database.transact(delete) : database.within(joined, delete);
  }

  @Override
  public Optional<Duration> retention() {
    return records.retention();
  }

  @Override
  public boolean isJoined() {
    return joined != null;
  }

  @Override
  public void close() {}
}
