-- Runs before every consume, so it must be harmless the second time.
CREATE TABLE IF NOT EXISTS balances (
  account VARCHAR(100) NOT NULL PRIMARY KEY,
  -- Without the check, SQLite would take "n/a" or 1.5 for a BIGINT.
  cents   BIGINT NOT NULL CHECK (cents = ROUND(cents))
);
