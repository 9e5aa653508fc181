// The ranking, and the threshold that cuts it.
import { errorCard, patchCard } from "./card.js";
import { download } from "./csv.js";
import { byId, count, element, withShare } from "./dom.js";

export function hide() {
  byId("results").hidden = true;
  byId("welcome").hidden = false;
}

export function show({ results: rows, report }) {
  const judged = rows.filter((row) => !row.error);
  const failed = rows.filter((row) => row.error);
  const twins = Map.groupBy(judged, (row) => row.same_as);
  const views = (twins.get("") ?? []).map((row, place) => ({
    row,
    card: patchCard(row, twins.get(row.id) ?? [], report, place === 0),
    dot: Object.assign(withShare(element("i"), row.score), { title: row.id }),
  }));
  byId("ranking").replaceChildren(...views.map((view) => view.card), ...failed.map(errorCard));
  byId("dots").replaceChildren(...views.map((view) => view.dot));
  byId("bug-title").replaceChildren(element("span", "tag", report.id), report.title || "A bug without a report");
  const warnings = new Set(judged.flatMap((row) => row.warnings ?? []));
  byId("warnings").textContent = [...warnings].join("\n");
  byId("warnings").hidden = !warnings.size;

  function paint(threshold) {
    for (const { row, card, dot } of views) {
      card.dataset.verdict = dot.dataset.verdict = card.querySelector(".verdict").textContent = row.verdict;
    }
    const kept = judged.filter((row) => row.verdict === "keep").length;
    byId("kept").replaceChildren(
      element("b", "", `${kept} of ${count(judged.length, "patch", "patches")} kept`),
      element("span", "hint", failed.length && ` · ${failed.length} not judged`));
    byId("threshold-value").textContent = threshold.toFixed(2);
    withShare(byId("threshold"), threshold).value = threshold;
  }
  // Until the slider moves, the verdicts are the model's own.
  paint(judged[0]?.threshold ?? 0.5);
  byId("threshold").oninput = ({ target }) => {
    for (const row of judged) row.verdict = row.score >= target.valueAsNumber ? "keep" : "drop";
    paint(target.valueAsNumber);
  };
  byId("download").onclick = () => download(rows);

  byId("welcome").hidden = true;
  byId("results").hidden = false;
  byId("bug-title").focus({ preventScroll: true });
  const { top } = byId("output").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("output").scrollIntoView();
}
