// The keyboard. A key never spends or writes: it moves to the button that does.

function neighbour(things, current, step) {
  const at = things.indexOf(current);
  return things[at < 0 ? 0 : at + step];
}

function moveAmongRuns(step) {
  const links = all(".item a");
  const link = neighbour(links, links.find((it) => it.hash === location.hash), step);
  link?.focus();
  link?.click();
}

const focusedFile = () => document.activeElement.closest(".frame")?.firstElementChild;
const moveAmongFiles = (step) => goToFile(neighbour(all(".file"), focusedFile(), step));

function moveAmongLines(step) {
  const lines = all(".line:not(.twin)", focusedFile());
  const line = neighbour(lines, document.activeElement.closest(".line"), step);
  focusLine(line);
}

function focusLine(line) {
  if (!line) return;
  line.tabIndex = -1;
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: "nearest" });
}

function commentHere() {
  const within = focusedFile() ?? detail;
  const line = document.activeElement.closest(".line") ?? one(".added, .removed", within);
  if (line) commentOn(line);
}

const currentItem = () => one(".item:has([aria-current])");

// By the key's place, so that they also work while the keyboard is set to Hangul.
const KEYS = {
  KeyJ: () => moveAmongRuns(1),
  KeyK: () => moveAmongRuns(-1),
  KeyN: () => moveAmongFiles(1),
  KeyP: () => moveAmongFiles(-1),
  KeyC: commentHere,
  KeyM: () => focusedFile()?.parentNode.querySelector(".viewed").click(),
  KeyE: () => showWhole(focusedFile()),
  KeyV: () => showView(!document.body.classList.contains("split")),
  KeyX: () => currentItem()?.querySelector("input")?.click(),
  KeyA: () => one(".buttons .main")?.focus(),
  KeyL: () => (currentItem()?.closest(".project") ?? document).querySelector(".land")?.focus(),
  KeyR: () => one(".write:not(.closed) textarea")?.focus(),
  Slash: () => one("#keys").togglePopover(),
  Escape: () => {
    one("#outcome").hidden = true;
    one("#keys").hidePopover();
  },
};

function keyInText(event) {
  const field = event.target;
  if (event.key === "Escape") {
    if (field.closest(".line")) focusLine(field.closest(".line"));
    else field.blur();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    (field.form ?? one(".message"))?.requestSubmit();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) return keyInText(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.code];
  const act = step && focusedFile()?.open ? () => moveAmongLines(step) : KEYS[event.code];
  if (!act) return;
  event.preventDefault();
  act();
});
