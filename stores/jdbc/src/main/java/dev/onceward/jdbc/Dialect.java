package dev.onceward.jdbc;

/** The SQL databases that Onceward runs on. It tells them apart by itself once it is connected. */
public enum Dialect {
  POSTGRESQL,
  MYSQL,
  MARIADB,
  SQLITE,
  H2
}
