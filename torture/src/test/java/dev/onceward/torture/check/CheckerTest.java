package dev.onceward.torture.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckerTest {
  private final Database db = Engine.SQLITE.newDatabase();

  @TempDir Path dir;

  @BeforeEach
  void send() {
    db.execute(
        "CREATE TABLE sent (id, n, payer, payee, cents)",
        "INSERT INTO sent VALUES ('a', 1, 1, 2, 5), ('b', 2, 1, 2, 7), ('c', 3, 2, 1, 1), ('d', 4, 3, 4, 9)",
        "CREATE TABLE effects (seq INTEGER PRIMARY KEY, id, place)",
        "CREATE TABLE balances (account, cents)",
        "INSERT INTO balances VALUES (1, -11), (2, 11), (3, -9), (4, 9)");
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void eachKindOfWrongEffectIsCounted() throws SQLException {
    db.execute("INSERT INTO effects (id) VALUES ('c'), ('a'), ('d'), ('b')");
    assertThat(new Checker(db.url()).ofDatabase(db.url(), false))
        .isEqualTo(new Findings(4, 0, 0, 0, 0, 0, 0, 0));
    db.execute(
        "DELETE FROM effects",
        "INSERT INTO effects (id) VALUES ('b'), ('a'), ('c'), ('c'), ('c'), ('x')",
        "UPDATE balances SET cents = 0 WHERE account = 4");
    assertThat(new Checker(db.url()).ofDatabase(db.url(), false))
        .isEqualTo(new Findings(4, 1, 1, 1, 1, 1, 0, 0));
  }

  @Test
  void byOffsetAResendIsARerunAndARedeliveryIsDoubled() throws SQLException {
    db.execute(
        "INSERT INTO effects (id, place) VALUES ('a', 't:0:1'), ('b', 't:0:3:2'), ('b', 't:0:3'), ('c', 't:1:1'), ('d', 't:1:2'), ('d', 't:1:3')");
    assertThat(new Checker(db.url()).ofDatabase(db.url(), true))
        .isEqualTo(new Findings(4, 0, 1, 0, 0, 2, 1, 0));
  }

  @Test
  void ledgerAllowsARerunAndAStaleWriteButNoSecondOwnerAndNoRunAfterTheRecord() throws Exception {
    assertThat(ledger("run a 1", "run a 3", "done a", "run a 2", "run b 4", "run c 5", "run d 6"))
        .isEqualTo(new Findings(4, 0, 0, 0, 0, 0, 1, 1));
    assertThat(
            ledger(
                "run a 1", "run a 1", "run b 2", "done b", "run b 3", "run c 4", "done c",
                "done c"))
        .isEqualTo(new Findings(4, 1, 3, 0, 0, 0, 0, 0));
  }

  @Test
  void checkerUsesNothingButTheJdk() throws IOException {
    for (String name : List.of("Checker", "Findings")) {
      assertThat(
              Files.readAllLines(
                  Path.of("src/main/java/dev/onceward/torture/check", name + ".java")))
          .noneMatch(
              line ->
                  line.matches("import (?!java\\.).*")
                      || line.matches("(?!package).*dev\\.onceward.*"));
    }
  }

  private Findings ledger(String... lines) throws Exception {
    return new Checker(db.url()).ofLedger(Files.write(dir.resolve("ledger"), List.of(lines)));
  }
}
