// Reading a patch: folded files, the two views, and comments on lines.

function showFiles(pane, html) {
  const unsent = commentsIn(pane).map((it) => `${it.path}:${it.line}: ${it.text}`);
  const text = one("[data-key=message] textarea", pane);
  // The lines that they were on are gone, and the words must not be.
  if (text && unsent.length) text.value = [text.value, ...unsent].join("\n").trim();
  one(".files", pane).replaceChildren(parsed(html));
  applyStyles(one(".files", pane));
  showView();
}

function showView(isSplit = localStorage.getItem("split") === "true") {
  localStorage.setItem("split", isSplit);
  document.body.classList.toggle("split", isSplit);
  for (const box of all(".side-by-side")) box.checked = isSplit;
}

async function unfold(file) {
  const pane = file.closest("article");
  const path = `${pane.dataset.path}/files/${file.dataset.number}`;
  const reply = await ask(path, { patch: one(".head", pane).dataset.patch });
  if (!reply.ok) return showOutcome(reply.text);
  one(".unread", file)?.replaceWith(parsed(reply.text));
  applyStyles(file);
}

function goToFile(file) {
  file?.scrollIntoView();
  file?.querySelector("summary").focus({ preventScroll: true });
}

function commentOn(line) {
  if (!one(".remark", line)) line.append(one("#comment").content.cloneNode(true));
  one(".remark", line).focus();
}

function commentsIn(pane) {
  const written = all(".remark", pane).filter((remark) => remark.value.trim());
  return written.map((remark) => {
    const line = remark.closest(".line");
    const removed = line.matches(".removed");
    return {
      path: line.closest(".file").dataset.path,
      line: Number(removed ? line.dataset.old : line.dataset.new),
      text: remark.value,
      code: one("code", line).textContent,
      removed,
    };
  });
}

document.addEventListener(
  "toggle",
  ({ target }) => target.matches(".file[open]:has(.unread)") && inTurn(() => unfold(target)),
  true,
);

document.addEventListener("click", ({ target }) => {
  const number = target.closest("[data-file]")?.dataset.file;
  if (number) goToFile(one(`.file[data-number="${number}"]`));
  else if (target.matches(".line")) commentOn(target);
  else if (target.matches(".side-by-side")) showView(target.checked);
});

document.addEventListener("focusout", ({ target }) => {
  if (target.matches(".remark") && !target.value.trim()) setTimeout(() => target.remove());
});
