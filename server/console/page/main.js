// Signing in and out, and choosing the view that the URL names.
import { DaemonError, rpc } from "./api.js";
import { byId, messageOf } from "./dom.js";
import { showMonitor } from "./monitor.js";
import { showSql } from "./sql.js";
import { showTables } from "./tables.js";

/** @type {Record<string, (left: AbortSignal, detail: string) => void>} */
const VIEWS = { tables: showTables, sql: showSql, monitor: showMonitor };

/** @type {HTMLInputElement} */
const tokenField = byId("token");
let visit = new AbortController();

function showView() {
  const [named, detail = ""] = location.hash.slice(1).split("/");
  const chosen = Object.hasOwn(VIEWS, named) ? named : "tables";
  for (const name of Object.keys(VIEWS)) byId(`${name}-view`).hidden = name !== chosen;
  for (const link of byId("views").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#${chosen}` ? "page" : null;
  }
  visit.abort();
  visit = new AbortController();
  VIEWS[chosen](visit.signal, decodeURIComponent(detail));
}

// Loading the page again leaves nothing of the data on it.
function signOut() {
  sessionStorage.clear();
  location.reload();
}

/** A client certificate may be enough, so this tries also without a token. */
async function signIn() {
  try {
    await rpc("AdminService.GetStatus");
  } catch (error) {
    const unknown = error instanceof DaemonError && error.code === "UNAUTHENTICATED";
    const complaint = sessionStorage.getItem("token") ? "The daemon does not know this token." : "";
    sessionStorage.clear();
    byId("sign-in-error").textContent = unknown ? complaint : messageOf(error);
    byId("sign-in").hidden = false;
    return tokenField.focus();
  }
  byId("sign-in").hidden = true;
  byId("views").hidden = false;
  byId("sign-out").hidden = !sessionStorage.getItem("token");
  addEventListener("signed-out", signOut);
  addEventListener("hashchange", showView);
  showView();
}

byId("sign-out").onclick = signOut;
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", tokenField.value.trim());
  tokenField.value = "";
  signIn();
};
signIn();
