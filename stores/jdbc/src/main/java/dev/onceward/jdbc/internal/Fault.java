package dev.onceward.jdbc.internal;

/** What an SQLException means for the work that met it. It is told by codes, never by text. */
enum Fault {
  /** A deadlock or a serialization failure. The transaction is lost, and a new one may succeed. */
  DEADLOCK,
  /** The wait for another transaction's lock ran out. */
  LOCKED,
  /** The database is unreachable, or takes no writes for now. */
  DOWN,
  OTHER
}
