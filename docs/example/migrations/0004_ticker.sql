CREATE TABLE ticker (
  symbol TEXT PRIMARY KEY,
  trades INTEGER NOT NULL,
  traded_at TEXT NOT NULL,
  amount TEXT NOT NULL
) STRICT;
