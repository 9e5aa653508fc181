export const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes: users' text never passes through an HTML parser.
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function button(className, text, ariaLabel, onclick) {
  return Object.assign(element("button", className, text), { type: "button", ariaLabel, onclick });
}

// setText hides a node that has nothing to say.
export function setText(node, text) {
  node.textContent = text || "";
  node.hidden = !text;
}

// The style sheet draws bars and highlights from --share, a number from 0 to 1.
export function withShare(node, share) {
  node.style.setProperty("--share", share);
  return node;
}

// reveal takes the reader to a screen's new results.
export function reveal(heading) {
  heading.focus({ preventScroll: true });
  const output = heading.closest(".output");
  const { top } = output.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) output.scrollIntoView();
}

export const count = (n, one, many = `${one}s`) => `${n} ${n === 1 ? one : many}`;

export const countPatches = (n) => count(n, "patch", "patches");
