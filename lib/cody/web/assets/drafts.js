// What the user has typed and not yet sent. It outlives a reload, a revision and any other action.

const stored = (key, otherwise) => JSON.parse(localStorage.getItem(key)) ?? otherwise;

function store(key, value) {
  if (value.length) localStorage.setItem(key, JSON.stringify(value));
  else localStorage.removeItem(key);
}

const NANO = 1e9; // to the dollar
const TEXT_FIELDS = "form[data-key] :is(textarea, input:not([type]))";

function fieldKey(field) {
  return `text ${field.closest("article")?.dataset.path} ${field.form.dataset.key} ${field.name}`;
}

function restoreFields(pane) {
  for (const field of all(TEXT_FIELDS, pane)) {
    const text = stored(fieldKey(field), "");
    if (text && field.value !== text) field.value = text;
  }
  showMost(pane);
}

// A field that was typed in again while its words were on their way keeps them.
function forgetFields(sent) {
  for (const [field, { key, text }] of sent) {
    if (stored(key, text) === text) store(key, "");
    if (field.value !== text) continue;
    field.value = field.form?.dataset.key === "edit" ? text : field.defaultValue;
  }
}

function showMost(pane) {
  const more = Number(one(".message [name=budget]", pane)?.value.replace(/[$,\s]/g, "") ?? 0);
  for (const most of all("[data-left]", pane)) {
    most.textContent = `$${(most.dataset.left / NANO + (more || 0)).toFixed(2)}`;
  }
}

const commentsOf = (pane) => stored(`comments ${pane.dataset.path}`, []);
const placeOf = (it) => JSON.stringify([it.path, it.line, it.removed, it.code]);

function changeComments(pane, change) {
  store(`comments ${pane.dataset.path}`, change(commentsOf(pane)));
}

function commentAt(line) {
  const removed = line.matches(".removed");
  return {
    path: line.closest(".file").dataset.path,
    line: Number(removed ? line.dataset.old : line.dataset.new),
    code: one("code", line).textContent,
    removed,
    text: "",
    isLesson: false,
  };
}

function draftOf(comment) {
  const draft = one("#comment").content.firstElementChild.cloneNode(true);
  draft.dataset.comment = JSON.stringify(comment);
  one(".place", draft).textContent = `${comment.path}:${comment.line}  ${comment.code.trim()}`;
  one(".remark", draft).value = comment.text;
  one(".keep", draft).checked = comment.isLesson;
  return draft;
}

// A comment whose line is not on the screen stands above the files, and is sent like any other.
function showComments(pane) {
  all(".draft", pane).forEach((draft) => draft.remove());
  for (const comment of commentsOf(pane)) {
    const side = comment.removed ? ".removed[data-old" : ":is(.added, .same)[data-new";
    const lines = all(`.file[open] ${side}="${comment.line}"]`, pane);
    const line = lines.find((it) => placeOf(commentAt(it)) === placeOf(comment));
    (line ?? one(".loose", pane)).append(draftOf(comment));
  }
}

function commentOn(clicked) {
  const line = clicked.matches(".twin") ? clicked.previousElementSibling : clicked;
  if (!one(".draft", line)) showComments(line.closest("article"));
  if (!one(".draft", line)) line.append(draftOf(commentAt(line)));
  one(".remark", line).focus();
}

function saveDraft(draft) {
  const comment = JSON.parse(draft.dataset.comment);
  comment.text = one(".remark", draft).value;
  comment.isLesson = one(".keep", draft).checked;
  changeComments(draft.closest("article"), (comments) => [
    ...comments.filter((it) => placeOf(it) !== placeOf(comment)),
    ...(comment.text.trim() ? [comment] : []),
  ]);
}

document.addEventListener("input", ({ target }) => {
  const pane = target.closest("article");
  if (!pane) return;
  if (target.closest(".draft")) saveDraft(target.closest(".draft"));
  else if (target.matches(TEXT_FIELDS)) store(fieldKey(target), target.value);
  showMost(pane);
});

document.addEventListener("focusout", ({ target, relatedTarget }) => {
  const draft = target.closest(".draft");
  const isLeftEmpty = draft && !draft.contains(relatedTarget) && !one(".remark", draft).value.trim();
  // Later, so that the click which took the focus away still meets what it was aimed at.
  if (isLeftEmpty) setTimeout(() => draft.contains(document.activeElement) || draft.remove(), 200);
});
