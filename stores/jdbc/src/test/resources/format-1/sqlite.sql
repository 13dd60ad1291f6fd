CREATE TABLE IF NOT EXISTS onceward_inbox (
  scope TEXT NOT NULL,
  route TEXT NOT NULL,
  msg_key TEXT NOT NULL,
  done_at BIGINT DEFAULT (CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER)) NOT NULL,
  keep_ms BIGINT,
  claim BIGINT NOT NULL,
  fingerprint BLOB,
  reply BLOB,
  PRIMARY KEY (scope, route, msg_key)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS onceward_scope (
  scope TEXT NOT NULL,
  sweeper BIGINT,
  sweep_due BIGINT DEFAULT 0 NOT NULL,
  sweep_route TEXT,
  sweep_key TEXT,
  swept_at BIGINT,
  PRIMARY KEY (scope)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS onceward_lease (
  scope TEXT NOT NULL,
  route TEXT NOT NULL,
  msg_key TEXT NOT NULL,
  owner TEXT NOT NULL,
  token BIGINT NOT NULL,
  ends_at BIGINT NOT NULL,
  holds SMALLINT NOT NULL,
  keep_ms BIGINT,
  fingerprint BLOB,
  whole_key BLOB,
  PRIMARY KEY (scope, route, msg_key)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS onceward_queue (
  seq INTEGER,
  queue TEXT NOT NULL,
  twin TEXT NOT NULL,
  lane TEXT,
  state SMALLINT DEFAULT 0 NOT NULL,
  due_at BIGINT DEFAULT (CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER)) NOT NULL,
  since BIGINT DEFAULT (CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER)) NOT NULL,
  taker BIGINT,
  attempts INTEGER DEFAULT 0 NOT NULL,
  failed_at BIGINT,
  safe_until BIGINT,
  size INTEGER NOT NULL,
  msg_key BLOB,
  error BLOB,
  head BLOB NOT NULL,
  body BLOB,
  PRIMARY KEY (seq AUTOINCREMENT)
);

CREATE UNIQUE INDEX IF NOT EXISTS onceward_queue_twin ON onceward_queue (queue, twin);

CREATE INDEX IF NOT EXISTS onceward_queue_due ON onceward_queue (queue, state, due_at, seq);

CREATE INDEX IF NOT EXISTS onceward_queue_lane ON onceward_queue (queue, lane, seq);

CREATE TABLE IF NOT EXISTS onceward_counter (
  queue TEXT NOT NULL,
  name TEXT NOT NULL,
  n BIGINT DEFAULT 0 NOT NULL,
  PRIMARY KEY (queue, name)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS onceward_schema (
  id BIGINT NOT NULL,
  version BIGINT NOT NULL,
  oldest BIGINT NOT NULL,
  PRIMARY KEY (id)
) WITHOUT ROWID;

INSERT INTO onceward_schema (id, version, oldest)
SELECT 1, 1, 1 FROM (SELECT 1 AS n) one
WHERE NOT EXISTS (SELECT 1 FROM onceward_schema);
