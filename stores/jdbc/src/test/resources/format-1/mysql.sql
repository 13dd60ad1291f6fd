CREATE TABLE IF NOT EXISTS onceward_inbox (
  scope VARBINARY(100) NOT NULL,
  route VARBINARY(200) NOT NULL,
  msg_key VARBINARY(200) NOT NULL,
  done_at BIGINT DEFAULT ((TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(3)) DIV 1000)) NOT NULL,
  keep_ms BIGINT,
  claim BIGINT NOT NULL,
  fingerprint LONGBLOB,
  reply LONGBLOB,
  PRIMARY KEY (scope, route, msg_key)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS onceward_scope (
  scope VARBINARY(100) NOT NULL,
  sweeper BIGINT,
  sweep_due BIGINT DEFAULT 0 NOT NULL,
  sweep_route VARBINARY(200),
  sweep_key VARBINARY(200),
  swept_at BIGINT,
  PRIMARY KEY (scope)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS onceward_lease (
  scope VARBINARY(100) NOT NULL,
  route VARBINARY(200) NOT NULL,
  msg_key VARBINARY(200) NOT NULL,
  owner VARBINARY(40) NOT NULL,
  token BIGINT NOT NULL,
  ends_at BIGINT NOT NULL,
  holds SMALLINT NOT NULL,
  keep_ms BIGINT,
  fingerprint LONGBLOB,
  whole_key LONGBLOB,
  PRIMARY KEY (scope, route, msg_key)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS onceward_queue (
  seq BIGINT NOT NULL AUTO_INCREMENT,
  queue VARBINARY(120) NOT NULL,
  twin VARBINARY(64) NOT NULL,
  lane VARBINARY(32),
  state SMALLINT DEFAULT 0 NOT NULL,
  due_at BIGINT DEFAULT ((TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(3)) DIV 1000)) NOT NULL,
  since BIGINT DEFAULT ((TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(3)) DIV 1000)) NOT NULL,
  taker BIGINT,
  attempts INTEGER DEFAULT 0 NOT NULL,
  failed_at BIGINT,
  safe_until BIGINT,
  size INTEGER NOT NULL,
  msg_key LONGBLOB,
  error LONGBLOB,
  head LONGBLOB NOT NULL,
  body LONGBLOB,
  PRIMARY KEY (seq),
  UNIQUE INDEX onceward_queue_twin (queue, twin),
  INDEX onceward_queue_due (queue, state, due_at, seq),
  INDEX onceward_queue_lane (queue, lane, seq)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS onceward_counter (
  queue VARBINARY(120) NOT NULL,
  name VARBINARY(100) NOT NULL,
  n BIGINT DEFAULT 0 NOT NULL,
  PRIMARY KEY (queue, name)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS onceward_schema (
  id BIGINT NOT NULL,
  version BIGINT NOT NULL,
  oldest BIGINT NOT NULL,
  PRIMARY KEY (id)
) ENGINE=InnoDB;

INSERT INTO onceward_schema (id, version, oldest)
SELECT 1, 1, 1 FROM (SELECT 1 AS n) one
WHERE NOT EXISTS (SELECT 1 FROM onceward_schema);
