CREATE TABLE accounts (id VARCHAR(20) PRIMARY KEY, cents BIGINT NOT NULL);
INSERT INTO accounts VALUES ('plain', 0), ('safe', 0);
