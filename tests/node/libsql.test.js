import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "@libsql/client";
import { serve } from "./daemon.js";

const SCHEMA = "CREATE TABLE item (id INTEGER PRIMARY KEY, tag TEXT UNIQUE)";
const insert = (tag) => ({ sql: "INSERT INTO item (tag) VALUES (?)", args: [tag] });
const tags = async (client) =>
  (await client.execute("SELECT tag FROM item ORDER BY id")).rows.map((row) => row.tag);

async function withItems(t, ...flags) {
  const served = await serve(t, ...flags);
  await served.client.execute(SCHEMA);
  return served;
}

test("values come back as they went", async (t) => {
  const { url, authToken } = await serve(t);
  const client = createClient({ url, authToken, intMode: "bigint" });
  const args = [
    null,
    -(2n ** 63n),
    2n ** 63n - 1n,
    0.1,
    5e-324,
    -0.5,
    "",
    'é\0"\n😀',
    new Uint8Array([0, 255]).buffer,
  ];
  const { rows } = await client.execute({ sql: `SELECT ${args.map(() => "?")}, 9e999`, args });
  assert.deepEqual(Array.from(rows[0]), [...args, Infinity]);
  const named = await client.execute({ sql: "SELECT :a, @b, $c", args: { a: 1n, b: 2n, $c: 3n } });
  assert.deepEqual(Array.from(named.rows[0]), [1n, 2n, 3n]);
});

test("a decimal is exact as a string, and refused as a number", async (t) => {
  const { client } = await serve(t);
  await client.execute("CREATE TABLE price (close TEXT COLLATE exact_decimal)");
  await client.execute("INSERT INTO price VALUES (?), (?)", ["0.10", "9007199254740993.20"]);
  const { rows } = await client.execute("SELECT decimal_sum(close) AS total FROM price");
  assert.equal(rows[0].total, "9007199254740993.30");
  await assert.rejects(client.execute("INSERT INTO price VALUES (?)", [0.1]), /REAL|real/);
});

test("a write reports its rows, and a failure its code", async (t) => {
  const { client, url, readToken } = await withItems(t);
  const { rowsAffected, lastInsertRowid } = await client.execute(insert("a"));
  assert.deepEqual([rowsAffected, lastInsertRowid], [1, 1n]);
  await assert.rejects(client.execute(insert("a")), {
    code: "SQLITE_CONSTRAINT",
    message: /item\.tag/,
  });
  await assert.rejects(client.execute("SELEC"), { code: "INVALID_SQL" });
  const reader = createClient({ url, authToken: readToken });
  await assert.rejects(reader.execute(insert("b")), { code: "ROLE_TOO_LOW" });
  await assert.rejects(reader.batch([insert("b")], "write"), { code: "ROLE_TOO_LOW" });
  assert.equal((await reader.batch(["SELECT * FROM item"], "read"))[0].rows.length, 1);
  await assert.rejects(createClient({ url, authToken: "wrong" }).execute("SELECT 1"), {
    code: "UNAUTHENTICATED",
  });
});

test("a batch is all or nothing", async (t) => {
  const { client } = await withItems(t);
  const many = Array.from({ length: 1000 }, (_, index) => insert(`tag ${index}`));
  await assert.rejects(client.batch([...many, insert("tag 7")], "write"), { statementIndex: 1000 });
  assert.deepEqual(await tags(client), []);
  const results = await client.batch([...many, "SELECT count(*) AS n FROM item"], "write");
  assert.equal(results[999].lastInsertRowid, 1000n);
  assert.equal(results[1000].rows[0].n, 1000);
});

test("interactive transactions take turns, on any event loop", async (t) => {
  const { client } = await withItems(t, "--event-loops=4");
  await client.execute(insert("0"));
  const increment = async (keep) => {
    const transaction = await client.transaction("write");
    const [count] = await tags(transaction);
    await transaction.execute({
      sql: "UPDATE item SET tag = ?",
      args: [String(Number(count) + 1)],
    });
    await (keep ? transaction.commit() : transaction.rollback());
  };
  await Promise.all(Array.from({ length: 60 }, (_, index) => increment(index % 3 > 0)));
  assert.deepEqual(await tags(client), ["40"]);
});

test("a transaction survives a failed statement, but not its time limit", async (t) => {
  const { client } = await withItems(t, "--write-idle-timeout=2s");
  const first = await client.transaction();
  await first.execute(insert("a"));
  await assert.rejects(first.execute(insert("a")), { code: "SQLITE_CONSTRAINT" });
  await first.commit();

  const second = await client.transaction();
  await second.execute(insert("lost"));
  await client.execute(insert("b")); // It gets the writer once that transaction has timed out.
  await assert.rejects(second.execute(insert("c")), { code: "TRANSACTION_FAILED" });
  await assert.rejects(second.commit(), { code: "TRANSACTION_FAILED" });
  assert.deepEqual(await tags(client), ["a", "b"]);
});

test("a script runs, and a migration keeps child rows", async (t) => {
  const { client } = await withItems(t);
  await client.executeMultiple(`
    CREATE TABLE part (item REFERENCES item ON DELETE CASCADE);
    INSERT INTO item VALUES (1, 'a'); SELECT * FROM item; INSERT INTO part VALUES (1);`);
  await client.migrate([
    "CREATE TABLE new_item (id INTEGER PRIMARY KEY, tag TEXT NOT NULL)",
    "INSERT INTO new_item SELECT * FROM item",
    "DROP TABLE item",
    "ALTER TABLE new_item RENAME TO item",
  ]);
  assert.equal(
    (await client.execute("SELECT * FROM part JOIN item ON id = item")).rows[0].tag,
    "a",
  );
});
