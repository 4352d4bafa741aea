import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eq, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/libsql";
import { migrate } from "drizzle-orm/libsql/migrator";
import { serve } from "./daemon.js";

const schemaWith = (nameRule) => `
  import { relations } from "drizzle-orm";
  import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

  export const authors = sqliteTable("author", {
    id: integer().primaryKey({ autoIncrement: true }),
    name: text().unique()${nameRule},
  });
  export const books = sqliteTable("book", {
    id: integer().primaryKey(),
    author: integer().references(() => authors.id, { onDelete: "cascade" }),
    read: integer({ mode: "boolean" }).default(false),
    details: text({ mode: "json" }),
  });
  export const wrote = relations(authors, ({ many }) => ({ books: many(books) }));
  export const by = relations(books, ({ one }) => ({
    writer: one(authors, { fields: [books.author], references: [authors.id] }),
  }));`;

/** A project as a user would have it, with its first migration applied. */
async function project(t) {
  const { url, authToken, folder, client } = await serve(t);
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const kit = (command) =>
    execFileSync("node_modules/.bin/drizzle-kit", [command], {
      cwd: folder,
      encoding: "utf8",
      stdio: "pipe",
    });
  symlinkSync(join(import.meta.dirname, "node_modules"), join(folder, "node_modules"));
  const config = {
    dialect: "sqlite",
    schema: "schema.mjs",
    out: "drizzle",
    dbCredentials: { url: `${url}?authToken=${authToken}` },
  };
  write("drizzle.config.json", JSON.stringify(config));
  write("schema.mjs", schemaWith(""));
  kit("generate");
  const schema = await import(join(folder, "schema.mjs"));
  const db = drizzle(client, { schema });
  await migrate(db, { migrationsFolder: join(folder, "drizzle") });
  return { db, ...schema, write, kit };
}

test("queries, batches and transactions", async (t) => {
  const { db, authors, books } = await project(t);
  const [{ id }] = await db.insert(authors).values({ name: "first" }).returning();
  await db.batch([
    db.insert(books).values({ author: id, details: { pages: 3 } }),
    db.update(books).set({ read: true }).where(eq(books.author, id)),
  ]);
  await db.transaction(async (outer) => {
    await outer.insert(authors).values({ name: "kept" });
    await assert.rejects(
      outer.transaction(async (inner) => {
        await inner.insert(authors).values({ name: "undone" });
        inner.rollback();
      }),
      /Rollback/,
    );
  });
  assert.deepEqual(
    await db.query.authors.findMany({ with: { books: true }, orderBy: authors.id, limit: 5 }),
    [
      { id: 1, name: "first", books: [{ id: 1, author: 1, read: true, details: { pages: 3 } }] },
      { id: 2, name: "kept", books: [] },
    ],
  );
});

test("a migration that rebuilds a table keeps its children", async (t) => {
  const { db, authors, books, write, kit } = await project(t);
  await db.insert(authors).values({ name: "first" });
  await db.insert(books).values({ author: 1 });
  write("schema.mjs", schemaWith(".notNull()"));
  kit("generate");
  kit("migrate");
  await assert.rejects(db.run(sql`INSERT INTO author (name) VALUES (NULL)`), (error) =>
    /NOT NULL/.test(error.cause.message),
  );
  assert.equal(await db.$count(books), 1);
});

test("a push, which has no transaction, cannot drop a parent from under its children", async (t) => {
  const { db, authors, books, write, kit } = await project(t);
  await db.insert(authors).values({ name: "first" });
  await db.insert(books).values({ author: 1 });
  write("schema.mjs", schemaWith(".notNull()"));
  assert.throws(() => kit("push"), /rows of book would refer/);
  assert.deepEqual([await db.$count(authors), await db.$count(books)], [1, 1]);
});
