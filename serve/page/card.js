// One patch in the ranking: its summary line, and the evidence that unfolds below it.
import { count, element, withShare } from "./dom.js";

const shownLines = 2000;
const shownCharacters = 20_000;

export function errorCard(row) {
  const about = element("span", "about", element("span", "name", row.id), element("span", "description", row.error));
  return element("li", "panel card failed", element("div", "line", element("span", "place", "!"), about, element("span", "verdict", "error")));
}

export function patchCard(row, twins, report, open) {
  const title = element("span", "title",
    element("span", "name", row.id),
    element("span", "size", element("span", "for", `+${row.added}`), " ", element("span", "against", `−${row.removed}`)),
    twins.length && element("span", "tag", `+${twins.length} equivalent`));
  const summary = element("summary", "line",
    element("span", "place", `${row.rank}`),
    element("span", "about", title, highlighted("span", "description", row.description, row.attention?.description)),
    withShare(element("span", "score", row.score.toFixed(2)), row.score),
    element("span", "verdict"));
  const details = element("details", "", summary);
  const fill = () => details.children.length === 1 && details.append(evidence(row, twins, report));
  details.ontoggle = fill;
  if ((details.open = open)) fill();
  return element("li", "panel card", details);
}

function evidence(row, twins, report) {
  const words = row.attention?.report;
  const reportText = element("div", "report",
    highlighted("b", "", report.title, words),
    highlighted("p", "", (report.description ?? "").slice(0, shownCharacters), words));
  reportText.tabIndex = 0;
  return element("div", "evidence",
    element("section", "", element("h3", "", "Reasons"), reasons(row.reasons ?? [])),
    element("section", "",
      element("h3", "", words ? "Attention on the report" : "Report", words && element("span", "", `relevance ${row.relevance.toFixed(2)}`)),
      reportText),
    diff(row),
    twins.length && element("p", "hint twins", `The same change as ${twins.map((twin) => twin.id).join(", ")}`));
}

function reasons(list) {
  if (!list.length) return element("p", "hint", "This model gives no reasons.");
  const strongest = Math.max(0.5, ...list.map((reason) => Math.abs(reason.effect)));
  return element("ul", "reasons", ...list.map(({ text, effect, file, line }) => {
    const size = element("span", `effect ${effect < 0 ? "against" : "for"}`, (effect < 0 ? "−" : "+") + Math.abs(effect).toFixed(2));
    size.title = "Change in the log-odds of being correct";
    const place = file && element("span", "where", file.split("/").pop() + (line ? `:${line}` : ""));
    return element("li", "", withShare(size, Math.abs(effect) / strongest), element("span", "", text, " ", place));
  }));
}

// The model splits identifiers, so "createNumber" holds the words "create" and "number".
const word = /(\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{N}+|\p{Lo}+)/u;

function highlighted(tag, className, text, words) {
  const weights = new Map(words?.map(({ text, weight }) => [text, weight]));
  const heaviest = Math.max(...weights.values());
  const node = element(tag, className);
  for (const piece of text.split(word)) {
    const weight = weights.get(piece.toLowerCase());
    if (!weight) {
      node.append(piece);
      continue;
    }
    const mark = withShare(element("mark", "", piece), Math.sqrt(weight / heaviest));
    mark.title = `${Math.round(weight * 100)}% of the attention`;
    node.append(mark);
  }
  node.normalize();
  return node;
}

// Indentation that a whole hunk shares would only push the code off a narrow screen.
function sharedIndent(lines) {
  const indents = lines.filter((line) => line.slice(1).trim()).map((line) => line.slice(1).match(/^\s*/)[0]);
  let shared = indents[0] ?? "";
  for (const indent of indents) while (!indent.startsWith(shared)) shared = shared.slice(0, Math.min(indent.length, shared.length - 1));
  return shared.length;
}

function diff(row) {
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
      lines.append(element("div", kinds[sign],
        element("span", "number", sign !== "+" && before > 0 && `${before++}`),
        element("span", "number", sign !== "-" && after > 0 && `${after++}`),
        element("span", "sign", sign),
        element("span", "text", line.slice(1 + indent, shownCharacters))));
    }
  }
  if (left < 0) lines.append(element("div", "file", `${count(-left, "more line", "more lines")} not shown`));
  const box = element("div", "diff", lines);
  return Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: `Diff of ${row.id}` });
}
