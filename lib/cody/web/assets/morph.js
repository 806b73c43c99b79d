"use strict";
// Brings the page up to date in place, so that focus, scrolling and half-typed text stay.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// These belong to the reader, and not to the server.
const READERS_OWN = ["open", "aria-current", "aria-busy", "style"];

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh) || "load" in old.dataset) return; // the latter is filled on demand
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (READERS_OWN.includes(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const spare = Map.groupBy(old.childNodes, keyOf);
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const nodes of spare.values()) nodes.forEach((node) => node.remove());
  // A node that is moved loses the focus, so its neighbours move around it.
  const focused = wanted.findIndex((node) => node.contains(document.activeElement));
  for (let at = focused - 1; at >= 0; at--) {
    if (wanted[at].nextSibling !== wanted[at + 1]) wanted[at + 1].before(wanted[at]);
  }
  wanted.forEach((node, at) => {
    const place = at ? wanted[at - 1].nextSibling : old.firstChild;
    if (at > focused && place !== node) old.insertBefore(node, place);
  });
}

// The content policy allows no style attribute, so the charts' places come as data.
function applyStyles(within) {
  for (const element of all("[data-style]", within)) element.style.cssText = element.dataset.style;
}
