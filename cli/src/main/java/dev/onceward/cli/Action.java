package dev.onceward.cli;

import java.io.IOException;
import java.sql.SQLException;

/** A subcommand whose options have been read. */
interface Action {
  /** Returns the exit status. What it throws is shown as one line, with {@link Exit#STOPPED}. */
  int run() throws IOException, SQLException;
}
