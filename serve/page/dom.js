export const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes: users' text never passes through an HTML parser.
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

// The style sheet draws bars and highlights from --share, a number from 0 to 1.
export function withShare(node, share) {
  node.style.setProperty("--share", share);
  return node;
}

export const count = (n, one, many) => `${n} ${n === 1 ? one : many}`;
