// What qtr found out about a patch besides its score: flags, test results, the review and witnesses.
import { count, element } from "./dom.js";

const shownTests = 20;

const flagNames = {
  "no-change": "Changes nothing",
  "off-topic": "Off topic",
  "weakens-tests": "Weakens tests",
  "special-cases-test": "Special-cases a test",
  "does-not-apply": "Does not apply",
  "does-not-build": "Does not build",
  "does-not-fix": "Does not fix the bug",
  "breaks-tests": "Breaks tests",
};

const testKinds = [
  { field: "fixed", heading: "Now pass", tone: "good", tag: (n) => `fixes ${count(n, "test")}` },
  { field: "failing", heading: "Still fail", tone: "bad", tag: (n) => `${count(n, "test")} still failing` },
  { field: "broken", heading: "Passed before, and now fail", tone: "bad", tag: (n) => `breaks ${count(n, "test")}` },
];

export const droppingFlags = (row) => (row.flags ?? []).filter((flag) => !flag.ignored);

export const place = ({ file, line }) => file && element("span", "where", file.split("/").pop() + (line ? `:${line}` : ""));

export const section = (heading, ...content) => element("section", "", element("h3", "", ...[heading].flat()), ...content);

// runTags sum up what running the patch showed.
export function runTags({ run, behaviour }) {
  const tags = testKinds.map(({ field, tone, tag }) => run?.[field]?.length && element("span", `tag ${tone}`, tag(run[field].length)));
  return [...tags, behaviour && element("span", "tag plain", `behaviour ${behaviour}`)];
}

export function flagLines({ flags }) {
  return (flags ?? []).map((flag) => element("span", flag.ignored ? "flag ignored" : "flag",
    element("b", "", flagNames[flag.code] ?? flag.code, flag.ignored && " (ignored)"), " ", flag.text, " ", place(flag)));
}

export function reviewLine({ review }) {
  return review && element("span", "review", element("b", "", `Reviewer ${review.probability.toFixed(2)}`), " ", review.reason);
}

export const warningLines = ({ warnings }) => (warnings ?? []).map((text) => element("span", "note", element("b", "", "Note"), " ", text));

export function testsSection({ run }) {
  if (!run) return null;
  const lists = testKinds.filter(({ field }) => run[field]?.length).flatMap(({ field, heading, tone }) => [
    element("p", "", element("span", `tag ${tone}`, heading)),
    element("ul", "tests",
      ...run[field].slice(0, shownTests).map((name) => element("li", "name", name)),
      run[field].length > shownTests && element("li", "hint", `and ${run[field].length - shownTests} more`)),
  ]);
  return section("Tests", ...lists, !lists.length && element("p", "hint", "No test's result changed."));
}

export function witnessList(witnesses) {
  return element("ul", "witnesses", ...witnesses.map(({ input, result }) =>
    element("li", "", element("code", "", input), element("span", "hint", " → "), element("code", "result", result))));
}

export const witnessSection = ({ witnesses }) => witnesses?.length && section("Inputs that set it apart", witnessList(witnesses));
