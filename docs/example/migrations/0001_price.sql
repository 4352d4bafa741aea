CREATE TABLE price (
  batch INTEGER NOT NULL,
  symbol TEXT NOT NULL,
  traded_at TEXT NOT NULL,
  amount TEXT NOT NULL,
  PRIMARY KEY (batch, symbol)
) STRICT;
