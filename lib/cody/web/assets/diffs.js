// Reading a patch: its two views, folded and viewed files, and the lines around a hunk.

const CONTEXT_STEP = 20;

const viewedKey = (file) => `viewed ${file.closest("article").dataset.path} ${file.dataset.path}`;

async function loadFiles(pane, patch, since = true) {
  const reply = patch && (await ask(`${pane.dataset.path}/files`, { patch, since }));
  const files = one(".files", pane);
  files.replaceChildren(parsed(reply ? reply.text : ""));
  for (const file of all(".file", files)) {
    if (stored(viewedKey(file)) !== file.dataset.version) continue;
    file.open = false;
    one(".viewed", file.parentNode).checked = true;
  }
  applyStyles(files);
  showComments(pane);
  showView();
  if (reply?.ok) await ask(`${pane.dataset.path}/read`, { patch }, { method: "POST" });
}

function showView(isSplit = localStorage.getItem("split") === "true") {
  localStorage.setItem("split", isSplit);
  document.body.classList.toggle("split", isSplit);
  for (const box of all(".side-by-side")) box.checked = isSplit;
}

async function loadLines(file) {
  const pane = file.closest("article");
  const reply = await ask(`${pane.dataset.path}/files/${file.dataset.number}`, {
    patch: one(".head", pane).dataset.patch,
    since: Boolean(one(".since:checked", pane)),
    more: file.dataset.more ?? "",
  });
  if (!reply.ok) return showOutcome(reply.text);
  const hadFocus = one(".lines", file).contains(document.activeElement);
  one(".lines", file).replaceWith(parsed(reply.text));
  applyStyles(file);
  showComments(pane);
  if (hadFocus) one("summary", file).focus({ preventScroll: true });
}

function showMore(file, ...ranges) {
  file.dataset.more = [file.dataset.more, ...ranges.map((it) => it.join("-"))].join();
  inTurn(() => loadLines(file));
}

const showWhole = (file) => file && showMore(file, [1, 999999999]);

// From each side of the gap that borders on lines which are shown.
function narrowGap(gap) {
  const [from, to] = [Number(gap.dataset.from), Number(gap.dataset.to)];
  const top = gap.previousElementSibling && [from, Math.min(to, from + CONTEXT_STEP)];
  const bottom = gap.nextElementSibling && [Math.max(from, to - CONTEXT_STEP), to];
  showMore(gap.closest(".file"), ...[top, bottom].filter(Boolean));
}

function markViewed(box) {
  const file = one(".file", box.closest(".frame"));
  store(viewedKey(file), box.checked ? file.dataset.version : "");
  file.open = !box.checked;
  file.scrollIntoView({ block: "nearest" });
  showComments(file.closest("article"));
}

function goToFile(file) {
  file?.scrollIntoView();
  file?.querySelector("summary").focus({ preventScroll: true });
}

async function loadPart(place) {
  const path = `${place.closest("article").dataset.path}/${place.dataset.load}`;
  place.replaceChildren(parsed((await ask(path)).text));
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.matches(".file[open]:has(.unread)")) inTurn(() => loadLines(target));
    const part = target.open && one("[data-load]", target);
    if (part) inTurn(() => loadPart(part));
  },
  true,
);

document.addEventListener("click", ({ target }) => {
  const number = target.closest("[data-file]")?.dataset.file;
  const pane = target.closest("article");
  if (number) goToFile(one(`.file[data-number="${number}"]`));
  else if (target.matches(".line")) commentOn(target);
  else if (target.matches(".more")) narrowGap(target.parentNode);
  else if (target.matches(".whole")) showWhole(target.closest(".file"));
  else if (target.matches(".viewed")) markViewed(target);
  else if (target.matches(".side-by-side")) showView(target.checked);
  else if (target.matches(".since")) {
    inTurn(() => loadFiles(pane, one(".head", pane).dataset.patch, target.checked));
  }
});
