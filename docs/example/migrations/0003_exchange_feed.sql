INSERT INTO checkpoint VALUES ('exchange', 0);
