package dev.onceward.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.Key;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * The steps of docs/migrating.md. At each, every earlier message comes again to every kind of
 * instance that runs.
 */
class MigrationTest {
  static class Listener {
    @Idempotent(scope = "payments", key = "#id")
    public void on(String id, Consumer<String> body) {
      body.accept(id);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noOldMessageAppliesAgainAtAnyStep(boolean setnx) {
    Database db = App.database(Engine.POSTGRESQL);
    db.execute("CREATE TABLE seen (id TEXT PRIMARY KEY)");
    try (App app = new App(db, "", List.of(Listener.class));
        RedisClient client = RedisClient.create(RedisServer.shared().url())) {
      JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
      RedisCommands<String, String> redis = client.connect().sync();
      Predicate<String> oldCheck =
          id ->
              setnx
                  ? redis.set("seen:" + id, "1", SetArgs.Builder.nx()) != null
                  : jdbc.update("INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING", id) == 1;
      Consumer<String> old =
          id -> {
            if (oldCheck.test(id)) {
              App.book(jdbc, id);
            }
          };
      Consumer<String> both = id -> app.bean(Listener.class).on(id, old);
      Consumer<String> annotated =
          id -> app.bean(Listener.class).on(id, same -> App.book(jdbc, same));
      List<String> sent = new ArrayList<>();

      deliver(sent, List.of(old));
      deliver(sent, List.of(both, old));
      String lastOfTheOld = "seen only by an old instance";
      old.accept(lastOfTheOld);

      List<String> oldKeys =
          setnx
              ? redis.keys("seen:*").stream().map(key -> key.substring("seen:".length())).toList()
              : jdbc.queryForList("SELECT id FROM seen", String.class);
      app.bean(Inboxes.class)
          .atomic("payments")
          .onceAll(oldKeys, Key::of, (connection, fresh) -> {});
      sent.add(lastOfTheOld);

      deliver(sent, List.of(annotated, both));
      db.execute("DROP TABLE seen");
      redis.flushall();
      deliver(sent, List.of(annotated));
      assertThat(app.effects()).containsExactlyInAnyOrderElementsOf(sent);
    }
  }

  private static void deliver(List<String> sent, List<Consumer<String>> instances) {
    for (Consumer<String> instance : instances) {
      sent.add("m" + sent.size());
      sent.forEach(instance);
    }
    instances.forEach(sent::forEach);
  }
}
