/** Onceward on PostgreSQL, MySQL, MariaDB, SQLite and H2. Start at {@link JdbcInbox}. */
@NullMarked
package dev.onceward.jdbc;

import org.jspecify.annotations.NullMarked;
