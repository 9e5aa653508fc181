// A patch's hunks, with line numbers and the flagged lines marked.
import { count, element } from "./dom.js";

const shownLines = 2000;
const shownCharacters = 20_000;

// Indentation that a whole hunk shares would only push the code off a narrow screen.
function sharedIndent(lines) {
  const indents = lines.filter((line) => line.slice(1).trim()).map((line) => line.slice(1).match(/^\s*/)[0]);
  let shared = indents[0] ?? "";
  for (const indent of indents) while (!indent.startsWith(shared)) shared = shared.slice(0, Math.min(indent.length, shared.length - 1));
  return shared.length;
}

export function diff(row) {
  const kinds = { "+": "added", "-": "removed", " ": "" };
  const lines = element("div", "lines");
  let left = shownLines;
  for (const hunk of row.hunks ?? []) {
    const indent = sharedIndent(hunk.lines);
    if (left > 0) lines.append(element("div", "file", hunk.file || "(unnamed file)", " ", element("span", "", hunk.section)));
    let [before, after] = [hunk.old_start, hunk.new_start];
    for (const line of hunk.lines) {
      if (left-- <= 0) continue;
      const sign = line[0];
      const isFlagged = row.flags?.some(({ file, line }) => file === hunk.file && line === after && sign !== "-");
      lines.append(element("div", kinds[sign] + (isFlagged ? " flagged" : ""),
        element("span", "number", sign !== "+" && before > 0 && `${before++}`),
        element("span", "number", sign !== "-" && after > 0 && `${after++}`),
        element("span", "sign", sign),
        element("span", "text", line.slice(1 + indent, shownCharacters))));
    }
  }
  if (left < 0) lines.append(element("div", "file", `${count(-left, "more line")} not shown`));
  const box = element("div", "diff", lines);
  return Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: `Diff of ${row.id}` });
}
