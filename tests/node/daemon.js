import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createClient } from "@libsql/client";

export const repository = join(import.meta.dirname, "../..");

/** The real daemon on a new file, until the test ends. */
export async function serve(test, ...flags) {
  const folder = mkdtempDisposableSync(join(tmpdir(), "inkwell"));
  const options = { cwd: folder.path, encoding: "utf8" };
  const [authToken, readToken] = ["admin", "read"].map((role) => {
    const create = ["token", "create", role, `--role=${role}`, "--token-file=tokens"];
    return execFileSync(join(repository, "bazel-bin/client/inkwell"), create, options).trim();
  });
  const usual = [
    "--database=db",
    "--listen=unix:inkwell.sock",
    "--token-file=tokens",
    "--http-listen=127.0.0.1:0",
  ];
  const daemon = spawn(
    join(repository, "bazel-bin/server/inkwelld"),
    [...usual, ...flags],
    options,
  );
  const exited = once(daemon, "exit");
  test.after(async () => {
    daemon.kill();
    const [code] = await exited;
    folder.remove();
    test.assert.equal(code, 0);
  });
  for await (const line of createInterface(daemon.stderr)) {
    const url = line.match(/http:\/\/[\d.:]+/)?.[0];
    if (url)
      return {
        url,
        authToken,
        readToken,
        folder: folder.path,
        client: createClient({ url, authToken }),
      };
  }
  throw new Error("The daemon did not start.");
}
