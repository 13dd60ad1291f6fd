package dev.onceward.jdbc;

import static dev.onceward.Outcome.APPLIED;
import static dev.onceward.Outcome.DUPLICATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onceward.Key;
import dev.onceward.OncewardException;
import dev.onceward.Outcome;
import dev.onceward.testkit.internal.Threads;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class SchemaTest {
  private static final Key KEY = Key.of("pay-42");

  @Parameter Engine engine;
  private Database db;
  private DataSource pool;

  @BeforeEach
  void makeAnEmptyDatabase() {
    db = engine.newDatabase();
    pool = db.pool(8);
  }

  @AfterEach
  void dropIt() {
    db.close();
  }

  @Test
  void instancesThatStartTogetherAllGetOneSchema() throws Exception {
    for (String prefix : List.of("a_", "b_", "Mixed_")) {
      assertThat(Threads.race(8, i -> () -> deliver(builder(pool).tablePrefix(prefix))))
          .containsOnlyOnce(APPLIED);
      assertThat(db.queryLong("SELECT COUNT(*) FROM " + prefix + "schema")).isOne();
    }
    assertThatThrownBy(() -> db.queryLong("SELECT COUNT(*) FROM onceward_inbox"))
        .hasCauseInstanceOf(SQLException.class);
  }

  @Test
  void validateOnlyCreatesNothingAndAcceptsTheExportedScript() {
    JdbcInbox.Builder validating = builder(pool).tablePrefix("app_").validateOnly();
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(validating::build)
          .isExactlyInstanceOf(OncewardException.class)
          .hasMessageContaining("app_");
    }
    String[] script =
        JdbcSchema.export(Dialect.valueOf(engine.name()), "app_").strip().split(";", 0);
    db.execute(script);
    assertThat(deliver(validating)).isEqualTo(APPLIED);
    db.execute(script);
    assertThat(deliver(validating)).isEqualTo(DUPLICATE);
  }

  @Test
  void secondStartRunsNoDdlAndNeedsNoRightToIt() {
    deliver(builder(pool));
    DataSource restricted = engine == Engine.SQLITE ? pool : db.withoutDdlRights().pool(2);
    List<String> log = new ArrayList<>();
    assertThat(deliver(JdbcInbox.builder(Spy.logging(restricted, log), "new"))).isEqualTo(APPLIED);
    assertThat(log).isNotEmpty().noneMatch(sql -> sql.matches("(?s)(CREATE|ALTER|DROP).*"));
    if (engine != Engine.SQLITE) {
      assertThatThrownBy(builder(restricted).tablePrefix("other_")::build)
          .hasMessageContaining("DDL rights");
    }
  }

  @Test
  void newerTablesAreUsedOnlyIfTheyAdmitThisVersion() {
    deliver(builder(pool));
    db.execute(
        "ALTER TABLE onceward_inbox ADD later BIGINT", "UPDATE onceward_schema SET version = 9");
    assertThat(deliver(builder(pool))).isEqualTo(DUPLICATE);
    assertThat(db.queryLong("SELECT version FROM onceward_schema")).isEqualTo(9);

    db.execute("UPDATE onceward_schema SET oldest = 9");
    assertThatThrownBy(builder(pool)::build)
        .isInstanceOf(OncewardException.class)
        .hasMessageContaining("newer");
  }

  @Test
  void lostRecordsTableIsAnErrorAndIsNotQuietlyMadeAgain() {
    try (JdbcInbox running = builder(pool).keepForever().build()) {
      db.execute("DROP TABLE onceward_inbox");
      assertThatThrownBy(() -> running.once(KEY, c -> {})).isInstanceOf(OncewardException.class);
    }
    assertThatThrownBy(builder(pool)::build).isInstanceOf(OncewardException.class);
  }

  @Test
  void tableMadeByHandWithoutItsPrimaryKeyIsRefused() {
    String script = JdbcSchema.export(Dialect.valueOf(engine.name()), "onceward_");
    db.execute(
        script.replaceFirst(",\\s+PRIMARY KEY \\(.*\\)\\s+\\)[^;]*", ")").strip().split(";", 0));
    assertThatThrownBy(() -> deliver(builder(pool))).isInstanceOf(OncewardException.class);
  }

  @Test
  void prefixThatIsNotAPlainNameIsRefused() {
    assertThatThrownBy(() -> builder(pool).tablePrefix("x; DROP TABLE y; --"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static JdbcInbox.Builder builder(DataSource source) {
    return JdbcInbox.builder(source, "payments");
  }

  private static Outcome deliver(JdbcInbox.Builder builder) {
    try (JdbcInbox inbox = builder.build()) {
      return inbox.once(KEY, c -> {});
    }
  }
}
