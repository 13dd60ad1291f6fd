-- Runs before every consume, so it must be harmless the second time.
CREATE TABLE IF NOT EXISTS balances (
  account VARCHAR(100) PRIMARY KEY,
  cents   BIGINT NOT NULL
);
