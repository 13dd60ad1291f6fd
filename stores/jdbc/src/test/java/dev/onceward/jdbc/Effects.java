package dev.onceward.jdbc;

import dev.onceward.Effect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** What effects do in these tests. */
final class Effects {
  private Effects() {}

  static Effect<Connection, SQLException> writing(String id) {
    return connection -> write(connection, id);
  }

  static void write(Connection connection, String id) throws SQLException {
    writeAll(connection, List.of(id));
  }

  static void writeAll(Connection connection, List<String> ids) throws SQLException {
    for (int from = 0; from < ids.size(); from += 100) {
      writeInOneStatement(connection, ids.subList(from, Math.min(ids.size(), from + 100)));
    }
  }

  private static void writeInOneStatement(Connection connection, List<String> ids)
      throws SQLException {
    String rows = String.join(", ", Collections.nCopies(ids.size(), "(?)"));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO effects VALUES " + rows)) {
      for (int i = 0; i < ids.size(); i++) {
        insert.setString(i + 1, ids.get(i));
      }
      insert.executeUpdate();
    }
  }

  static void credit(Connection connection, int account) throws SQLException {
    execute(connection, "UPDATE accounts SET balance = balance + 1 WHERE id = " + account);
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static List<String> ids(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }
}
