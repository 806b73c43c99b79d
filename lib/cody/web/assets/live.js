// What is on the screen, and keeping it current.

const POLL_MS = 1000;
// This port's storage alone holds the credential, for a reload and for other tabs.
const granted = one("meta[name=credential]").content;
if (granted) localStorage.setItem("credential", granted);
history.replaceState(null, "", `/${location.hash}`);
const detail = one("#detail");
// A pane outlives its turn on the screen, with its comments, its text and its place.
const panes = new Map();
let version = null;
let updates = Promise.resolve();
let boardTime = 0;

async function ask(path, query = {}, options = {}) {
  const headers = { authorization: `Bearer ${localStorage.getItem("credential")}` };
  const reply = await fetch(`/${path}?${new URLSearchParams(query)}`, { ...options, headers });
  if (reply.status === 403) throw new TypeError("The credential is not this server's.");
  return { ok: reply.ok, text: await reply.text() };
}

// Updates take turns, so that an older answer never replaces a newer one.
function inTurn(update) {
  updates = updates.then(update).catch((error) => {
    if (!(error instanceof TypeError)) throw error;
    one("#offline").hidden = false;
    version = null;
  });
  return updates;
}

async function updateBoard() {
  const reply = await ask("board");
  if (!reply.ok) return showOutcome(reply.text);
  for (const part of [...parsed(reply.text).children]) morph(one(`#${part.id}`), part);
  boardTime = Date.now();
  const waiting = all(".pick input").length;
  document.title = waiting ? `(${waiting}) cody` : "cody";
  showSelection();
  tick();
}

const isSamePatch = (a, b) => a.patch === b.patch && a.leg === b.leg;

// A patch that is being read is never swapped unasked: `isWanted` says that the reader agrees.
async function updatePane(pane, isWanted = false) {
  const head = one(".head", pane);
  const fresh = parsed((await ask(pane.dataset.path)).text).firstElementChild;
  const before = { ...head.dataset };
  const isOther = !isSamePatch(before, fresh.dataset);
  const isStale = "settled" in before && isOther && !isWanted;
  if (isStale) return one(".changed", pane).removeAttribute("hidden");
  const isSettled = "settled" in fresh.dataset;
  if (isOther || isSettled !== "settled" in before) {
    await loadFiles(pane, isSettled && fresh.dataset.patch);
  }
  one(".changed", pane).hidden = true;
  morph(head, fresh);
  applyStyles(head);
  restoreFields(pane);
}

function currentPath() {
  const path = location.hash.slice(1);
  return /^(night|lessons|credit|add|runs\/\w+)$/.test(path) ? path : "";
}

function showSelection() {
  for (const link of all(":is(nav, #list) a[href^='#']")) {
    const isCurrent = link.hash !== "" && link.hash === location.hash;
    if (isCurrent) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}

async function showPane() {
  const path = currentPath();
  const shown = detail.firstElementChild;
  if (shown) shown.dataset.top = detail.scrollTop;
  document.body.classList.toggle("in-detail", path !== "");
  showSelection();
  if (!path) return detail.replaceChildren(); // on a phone, the list then has the screen
  if (!panes.has(path)) {
    const pane = one("#pane").content.firstElementChild.cloneNode(true);
    pane.dataset.path = path;
    panes.set(path, pane);
  }
  const pane = panes.get(path);
  await updatePane(pane);
  detail.replaceChildren(pane);
  showView();
  detail.scrollTop = pane.dataset.top ?? 0;
}

async function updateAll(isWanted = false) {
  const pane = detail.firstElementChild;
  await Promise.all([updateBoard(), pane && updatePane(pane, isWanted)]);
}

async function poll() {
  const reply = await ask("version");
  one("#offline").hidden = true;
  if (!reply.ok) return showOutcome(reply.text);
  const news = JSON.parse(reply.text);
  one("#working span").textContent = news.progress;
  if (news.version !== version) await updateAll();
  version = news.version;
}

function tick() {
  for (const time of all("time[data-since]")) {
    const seconds = Number(time.dataset.since) + Math.floor((Date.now() - boardTime) / 1000);
    time.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}

async function start() {
  if (!currentPath()) history.replaceState(null, "", "#night");
  addEventListener("hashchange", () => inTurn(showPane));
  await inTurn(poll);
  await inTurn(showPane);
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL_MS));
    tick();
    await inTurn(poll);
  }
}

addEventListener("DOMContentLoaded", start);
