import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, serve } from "./daemon.js";

const page = readFileSync(join(repository, "docs/guides/http.md"), "utf8");
const EXAMPLE = /```(sh|js)\n([^`]+)```\s+```text\n([^`]+)```/g;

test("each example of the manual prints what follows it", async (t) => {
  const { url, authToken } = await serve(t);
  const options = {
    cwd: import.meta.dirname,
    env: { ...process.env, INKWELL_TOKEN: authToken },
    encoding: "utf8",
  };
  const runners = { sh: ["bash", ["-e"]], js: [process.execPath, ["--input-type=module"]] };
  const languages = [];
  for (const [, language, code, output] of page.matchAll(EXAMPLE)) {
    const input = code.replaceAll("http://localhost:7421", url);
    assert.equal(execFileSync(...runners[language], { ...options, input }).trim(), output.trim());
    languages.push(language);
  }
  assert.deepEqual(languages, ["sh", "js", "js", "sh"]);
});
