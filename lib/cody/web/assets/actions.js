// The buttons. Each action names the patch that was on the screen.

// The patch of each run at the moment when it was ticked in the list.
const ticked = new Map();

const seen = ({ id, patch, leg }) => ({ id, patch, leg: Number(leg) });
const openedAs = (id) => panes.get(`runs/${id}`)?.querySelector(".head[data-settled]")?.dataset;
const isRead = (id) => Boolean(panes.get(`runs/${id}`)?.querySelector(".read:checked"));

function showOutcome(html) {
  one("#outcome > div").replaceChildren(parsed(html));
  one("#outcome").hidden = false;
}

function aboutWhat(button) {
  const place = button.closest("[data-id]");
  if (place) return { runs: [seen(place.dataset)], reviewed: isRead(place.dataset.id) };
  const scope = button.closest("[data-runs]");
  const chosen = scope ? all(".item:has(.pick :checked), .proven li", scope) : [];
  const asChosen = (it) => (it.matches(".item") ? ticked.get(it.dataset.id) : it.dataset);
  return {
    runs: chosen.map((it) => seen(openedAs(it.dataset.id) ?? asChosen(it))),
    reviewed: chosen.every(({ dataset }) => !("needsReview" in dataset) || isRead(dataset.id)),
  };
}

function forgetComments(pane, sent, areSent) {
  const isAmong = (it) => sent.some((was) => placeOf(was) === placeOf(it) && was.text === it.text);
  changeComments(pane, (comments) =>
    comments.flatMap((it) => (!isAmong(it) ? [it] : areSent ? [] : [{ ...it, isLesson: false }])),
  );
  showComments(pane);
}

async function send(form, button) {
  const pane = form.closest("article");
  const data = new FormData(form);
  const comments = pane ? commentsOf(pane) : [];
  const isMessage = form.matches(".message");
  const fields = all(TEXT_FIELDS, form).map((it) => [it, { key: fieldKey(it), text: it.value }]);
  const action = {
    ...Object.fromEntries(data),
    ...aboutWhat(button),
    verb: button.value,
    before: button.dataset.before,
    only: data.getAll("only"),
    comments: isMessage ? comments.map(({ isLesson, ...comment }) => comment) : [],
    lessons: [...data.getAll("lessons"), ...comments.filter((it) => it.isLesson).map((it) => it.text)],
  };
  const reply = await ask("actions", {}, { method: "POST", body: JSON.stringify(action) });
  if (!reply.ok || action.verb !== "move") showOutcome(reply.text);
  if (reply.ok) {
    forgetFields(fields);
    if (pane) forgetComments(pane, comments, isMessage);
    const list = !form.closest(".item, .hint") && form.closest(".project");
    if (list) all(":checked", list).forEach((box) => (box.checked = false));
    form.closest("details")?.removeAttribute("open");
  }
  await inTurn(() => updateAll(reply.ok && pane === detail.firstElementChild));
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const button = event.submitter ?? one("button[value]", form);
  if (form.ariaBusy || !button) return;
  form.ariaBusy = "true";
  one("#outcome").hidden = true;
  one("#working").hidden = false;
  try {
    await send(form, button);
  } catch {
    one("#offline").hidden = false;
  }
  form.ariaBusy = null;
  one("#working").hidden = !one("[aria-busy]");
});

function chooseOption(button) {
  const text = one("textarea", button.form);
  const start = `${button.dataset.number}. `;
  const others = text.value.split("\n").filter((line) => line && !line.startsWith(start));
  text.value = [...others, start + button.dataset.option].join("\n");
  store(fieldKey(text), text.value);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // By a double click's second half, "Undo" may stand where "Apply" stood.
  if (event.detail > 1 && button.value) event.preventDefault();
  else if (button.dataset.option) chooseOption(button);
  else if (button.matches("#outcome > button")) one("#outcome").hidden = true;
  else if (button.matches(".changed button")) inTurn(() => updateAll(true));
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".pick input, .all")) return;
  const boxes = target.matches(".all") ? all(".pick input", target.closest(".project")) : [target];
  for (const box of boxes) {
    const item = box.closest(".item").dataset;
    box.checked = target.checked;
    ticked.set(item.id, { ...item });
  }
});
