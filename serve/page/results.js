// The ranking, and the threshold that cuts it.
import { showBehaviours } from "./behaviours.js";
import { errorCard, patchCard } from "./card.js";
import { download } from "./csv.js";
import { byId, count, countPatches, element, setText, withShare } from "./dom.js";
import { droppingFlags } from "./findings.js";
import { recall, remember } from "./memory.js";

// chosen is the user's threshold, which outlasts a ranking. It is null while the model's own is in force.
let chosen = recall("threshold") ?? null;

const basisWords = { text: "the patches' text", run: "test runs", review: "a language model's review" };

export function markStale(reason) {
  setText(byId("stale"), reason);
  byId("results").classList.toggle("stale", Boolean(reason));
  byId("download").disabled = Boolean(reason);
}

export function show(answer) {
  byId("results").hidden = !answer;
  byId("welcome").hidden = Boolean(answer);
  if (!answer) return;
  const { results: rows, report } = answer;
  const judged = rows.filter((row) => !row.error);
  // A warning that all patches share is shown once, and any other on its patch.
  const shared = (judged[0]?.warnings ?? []).filter((warning) => judged.every((row) => row.warnings?.includes(warning)));
  const views = [...Map.groupBy(judged, (row) => row.same_as || row.id).values()].map(([row, ...twins], place) => ({
    row,
    twins,
    card: patchCard({ ...row, warnings: row.warnings?.filter((warning) => !shared.includes(warning)) }, twins, report, place === 0),
    dot: Object.assign(withShare(element("i"), row.score), { title: row.id }),
  }));
  const failures = Map.groupBy(rows.filter((row) => row.error), (row) => row.error);
  byId("ranking").replaceChildren(...views.map((view) => view.card), ...[...failures.values()].map(errorCard));
  byId("dots").replaceChildren(...views.map((view) => view.dot));
  byId("bug-title").replaceChildren(element("span", "tag", report.id), report.title || "A bug without a report");
  setText(byId("basis"), basis(judged, report));
  setText(byId("warnings"), [...(answer.warnings ?? []), ...shared].join("\n"));
  showBehaviours(views);

  const choose = (threshold) => {
    remember("threshold", (chosen = threshold));
    paint(rows, views);
  };
  byId("threshold").oninput = ({ target }) => choose(target.valueAsNumber === ownThreshold(rows) ? null : target.valueAsNumber);
  byId("reset").onclick = () => {
    choose(null);
    byId("threshold").focus();
  };
  byId("download").onclick = () => download(rows.map((row) => (row.error ? row : { ...row, ...cut(row, rows) })));
  paint(rows, views);
}

function basis(judged, report) {
  const kinds = [...new Set(judged.flatMap((row) => row.basis ?? []))].map((kind) => basisWords[kind]);
  const tests = report.failing_tests ?? [];
  const names = tests.slice(0, 3).map((test) => test.name).filter(Boolean).join(", ");
  return [
    kinds.length && `Based on ${new Intl.ListFormat("en-GB").format(kinds)}.`,
    tests.length && `The bug has ${count(tests.length, "failing test")}${names && `: ${names}`}${tests.length > 3 ? "…" : "."}`,
  ].filter(Boolean).join(" ");
}

// ownThreshold is the slider's step nearest the model's threshold. That step stands for the model's exact verdicts.
const ownThreshold = (rows) => Number((rows[0].error ? 0.5 : rows[0].threshold).toFixed(2));

function cut(row, rows) {
  if (chosen === null || chosen === ownThreshold(rows)) return { verdict: row.verdict, threshold: row.threshold };
  return { verdict: row.score >= chosen && !droppingFlags(row).length ? "keep" : "drop", threshold: chosen };
}

function paint(rows, views) {
  let [judged, kept, flagged] = [0, 0, 0];
  for (const { row, twins, card, dot } of views) {
    const { verdict, threshold } = cut(row, rows);
    card.dataset.verdict = dot.dataset.verdict = card.querySelector(".verdict").textContent = verdict;
    card.querySelector(".verdict").title = `Score ${row.score.toFixed(3)}, threshold ${threshold.toFixed(3)}`;
    judged += 1 + twins.length;
    if (verdict === "keep") kept += 1 + twins.length;
    if (droppingFlags(row).length) flagged += 1 + twins.length;
  }
  byId("kept").replaceChildren(
    element("b", "", `${kept} of ${countPatches(judged)} kept`),
    element("span", "hint", flagged && ` · ${flagged} flagged`, rows.length > judged && ` · ${rows.length - judged} not judged`));
  const threshold = chosen ?? ownThreshold(rows);
  byId("threshold-value").textContent = threshold.toFixed(2);
  byId("reset").hidden = threshold === ownThreshold(rows);
  withShare(byId("threshold"), threshold).value = threshold;
}
