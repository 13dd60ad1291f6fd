package dev.onceward.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EveryDatabaseTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource
  void fieldsAreBoundAsValuesAndOnlyTheBadMessagesFail(Engine engine) throws IOException {
    Path init =
        Files.writeString(
            dir.resolve("init.sql"),
            "\ufeff-- it's a comment; really\r\nCREATE TABLE other (a INT);\r\n"
                + "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(99), n DECIMAL(30,2), b BOOLEAN,"
                + " CHECK (id > 0));\r\n-- the end\r\n");
    String feed =
        """
        {"id":1,"o":{"s":"'); DROP TABLE t; -- \\\\ é😀","n":19.99},"b":true}
        {"id":2,"o":{"s":null,"n":1e2},"b":false}
        {"id":-3,"o":{"s":"refused by the table","n":1},"b":null}
        {"id":4,"o":{"s":"lacks n"},"b":null}
        {"id":5,"o":{"s":{"a": [1, " "]},"n":-7},"b":null}
        {"id":6,"o":{"s":"\\ud800","n":1},"b":null}
        {"id":"1","o":{"s":"a duplicate","n":1},"b":null}
        """;
    try (Database db = engine.newDatabase()) {
      Run run =
          consume(db, feed, "--init", init, "--sql", "INSERT INTO t VALUES (:id, :o.s, :o.n, :b);");
      assertThat(run.assertSummary(3, 1, 3).err())
          .contains("line 3 failed", "Field \"o.n\" of --sql is missing", "line 6 failed");
      assertThat(db.queryStrings("SELECT s FROM t ORDER BY id"))
          .containsExactly("'); DROP TABLE t; -- \\ é😀", null, "{\"a\":[1,\" \"]}");
      assertThat(db.queryStrings("SELECT id FROM t WHERE n IN (19.99, 100, -7)")).hasSize(3);
      assertThat(db.queryStrings("SELECT id FROM t WHERE b")).containsExactly("1");

      Object[] key = {"1", "--name", "n", "--db", db.url()};
      assertThat(Run.of("lookup", key).assertStatus(0).out())
          .doesNotContainIgnoringCase("password");
      Run.of("forget", key).assertStatus(0);
      Run.of("lookup", key).assertStatus(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void statementsRunInOrderForEachMessage(Engine engine) {
    try (Database db = engine.newDatabase()) {
      db.execute("CREATE TABLE t (n BIGINT, s VARCHAR(9))", "INSERT INTO t VALUES (0, '')");
      consume(
              db,
              "{\"id\":1}\n{\"id\":2}\n{\"id\":1}\n{\"id\":3}",
              "--sql",
              "UPDATE t SET n = n * 10, s = 'a;:b#//'; -- it's :shifted\nUPDATE t SET n = n + :id",
              "--sql",
              "SELECT n FROM t")
          .assertSummary(3, 1, 0);
      assertThat(db.queryLong("SELECT n FROM t WHERE s = 'a;:b#//'")).isEqualTo(123);
    }
  }

  @ParameterizedTest
  @EnumSource
  void sqlThatCanNeverRunStopsBeforeAnyMessage(Engine engine) throws IOException {
    try (Database db = engine.newDatabase()) {
      db.execute("CREATE TABLE t (id INT)");
      for (String sql :
          List.of(
              "INSRT INTO t VALUES (:id)",
              "INSERT INTO nowhere VALUES (:id)",
              "INSERT INTO t (nothing_here) VALUES (:id)",
              "INSERT INTO t VALUES (:id, :id)",
              "INSERT INTO t VALUES (no_such_function(:id))",
              "INSERT INTO t VALUES (:id); UPDATE t SET id = nothing_here + :id")) {
        assertThat(consume(db, "{\"id\":1}", "--sql", sql).assertStopped("cannot run").out())
            .isEmpty();
      }
      Path init = Files.writeString(dir.resolve("i.sql"), "DELETE FROM t; DELETE FROM nowhere;");
      consume(db, "{\"id\":1}", "--init", init).assertStopped("i.sql failed");
      consume(db, "{\"id\":1}", "--sql", "INSERT INTO t VALUES (:id)").assertSummary(1, 0, 0);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB", "H2"})
  void missingPermissionStopsBeforeAnyMessage(Engine engine) {
    try (Database db = engine.newDatabase()) {
      Run.of("schema", "--create", "--db", db.url()).assertStatus(0);
      Database restricted = db.withoutDdlRights();
      String forbidden = "mysql.db";
      if (engine == Engine.POSTGRESQL || engine == Engine.H2) {
        db.execute("CREATE SCHEMA closed", "CREATE TABLE closed.t (db INT)");
        forbidden = "closed.t";
      }
      if (engine == Engine.POSTGRESQL) {
        db.execute("GRANT USAGE ON SCHEMA closed TO PUBLIC");
      }
      consume(restricted, "{\"id\":1}", "--sql", "DELETE FROM " + forbidden + " WHERE db = :id")
          .assertStopped("cannot run");
      consume(restricted, "{\"id\":1}").assertSummary(1, 0, 0);
    }
  }

  @Test
  void postgresTakesStringsForItsOwnTypesAndKeepsDecimalsExact() throws IOException {
    Path init =
        Files.writeString(
            dir.resolve("init.sql"),
            """
            CREATE TABLE t (u uuid, at timestamptz, j jsonb, n numeric, m numeric);
            CREATE FUNCTION same(x numeric) RETURNS numeric AS $f$ BEGIN RETURN x; END; $f$
              LANGUAGE plpgsql;
            """);
    String message =
        "{\"id\":\"0190a3b2-0000-7000-8000-00000000000f\",\"at\":\"2026-01-02T03:04:05Z\","
            + "\"j\":{\"a\":1},\"s\":\"1.50\",\"n\":0.12345678901234567890}";
    try (Database db = Engine.POSTGRESQL.newDatabase()) {
      String sql = "INSERT INTO t VALUES (:id, :at, :j, :s, same(:n + :n) + (:j.a # 1))";
      consume(db, message, "--init", init, "--sql", sql).assertSummary(1, 0, 0);
      assertThat(db.queryStrings("SELECT concat_ws(' ', j->>'a', n, m) FROM t"))
          .containsExactly("1 1.50 0.24691357802469135780");
    }
  }

  private static Run consume(Database db, String feed, Object... more) {
    Object[] fixed = {"consume", "-", "--name", "n", "--key", "id", "--json", "--db", db.url()};
    return Run.with(feed, Map.of(), fixed, "--max-attempts", 1, more);
  }
}
