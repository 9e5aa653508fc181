// One patch in the ranking: its summary line, and the evidence that unfolds below it.
import { diff } from "./diff.js";
import { element, withShare } from "./dom.js";
import { flagLines, place, reviewLine, runTags, section, testsSection, warningLines, witnessSection } from "./findings.js";

const shownNames = 5;
const shownCharacters = 20_000;

function names(rows) {
  const rest = rows.length - shownNames;
  return rows.slice(0, shownNames).map((row) => row.id).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

// errorCard stands for all the rows that have one error.
export function errorCard(rows) {
  const about = element("span", "about", element("span", "name", names(rows)), element("span", "description", rows[0].error));
  return element("li", "panel card failed", element("div", "line", element("span", "place", "!"), about, element("span", "verdict", "error")));
}

export function patchCard(row, twins, report, open) {
  const title = element("span", "title",
    element("span", "name", row.id),
    element("span", "size", element("span", "for", `+${row.added}`), " ", element("span", "against", `−${row.removed}`)),
    twins.length && element("span", "tag", `+${twins.length} equivalent`),
    ...runTags(row));
  const description = highlighted("span", "description", row.description, row.attention?.description);
  const summary = element("summary", "line",
    element("span", "place", `${row.rank}`),
    element("span", "about", title, description, ...flagLines(row), reviewLine(row), ...warningLines(row)),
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
    testsSection(row),
    witnessSection(row),
    section("Reasons", reasons(row)),
    section(words ? ["Attention on the report", element("span", "", `relevance ${row.relevance.toFixed(2)}`)] : "Report", reportText),
    diff(row),
    twins.length && element("p", "hint twins", `The same change as ${names(twins)}`));
}

function reasons({ reasons: all, flags, review }) {
  // Flags and the review are in the card's summary already.
  const shown = [...(flags ?? []).map(({ text }) => text), review?.reason].filter(Boolean);
  const list = (all ?? []).filter(({ text }) => !shown.some((other) => text.endsWith(other)));
  if (!list.length) return element("p", "hint", "The model gives no further reasons.");
  const strongest = Math.max(0.5, ...list.map((reason) => Math.abs(reason.effect)));
  return element("ul", "reasons", ...list.map(({ text, effect, file, line }) => {
    const size = element("span", `effect ${effect < 0 ? "against" : "for"}`, (effect < 0 ? "−" : "+") + Math.abs(effect).toFixed(2));
    size.title = "Change in the log-odds of being correct";
    return element("li", "", withShare(size, Math.abs(effect) / strongest), element("span", "", text, " ", place({ file, line })));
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
