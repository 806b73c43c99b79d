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
  const items = all(".pick :checked", button.form).map((box) => box.closest(".item").dataset);
  return {
    runs: items.map(({ id }) => seen(openedAs(id) ?? ticked.get(id))),
    reviewed: items.every((item) => !("needsReview" in item) || isRead(item.id)),
  };
}

async function send(form, button) {
  const pane = form.closest("article");
  const action = {
    ...Object.fromEntries(new FormData(form)),
    ...aboutWhat(button),
    verb: button.value,
    before: button.dataset.before,
    comments: button.value === "revise" ? commentsIn(pane) : [],
  };
  const reply = await ask("actions", {}, { method: "POST", body: JSON.stringify(action) });
  if (!reply.ok || action.verb !== "move") showOutcome(reply.text);
  if (reply.ok) {
    for (const text of all("textarea", form)) text.value = "";
    if (action.verb === "revise") all(".remark", pane).forEach((remark) => remark.remove());
    if (action.verb === "land") all(":checked", form).forEach((box) => (box.checked = false));
  }
  await inTurn(() => updateAll(reply.ok && pane === detail.firstElementChild));
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  one("#outcome").hidden = true;
  one("#working").hidden = false;
  try {
    await send(form, event.submitter ?? one("button[value]", form));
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
  if (!target.matches("#list input")) return;
  for (const box of target.matches(".all") ? all(".pick input", target.form) : [target]) {
    const item = box.closest(".item").dataset;
    box.checked = target.checked;
    ticked.set(item.id, { ...item });
  }
});
