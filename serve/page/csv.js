// The ranking as a spreadsheet.

const columns = [
  "id", "bug", "rank", "score", "verdict", "same_as", "relevance", "description", "reasons", "model", "error",
  "threshold", "flags", "fixed", "broken", "failing", "review", "behaviour",
];

// An apostrophe keeps a spreadsheet from running text as a formula.
function cell(value) {
  if (typeof value === "number") return value;
  const text = [value].flat().join("; ").replace(/^\s*[=+\-@]/, "'$&");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function download(rows) {
  const records = rows.map((row) => ({
    ...row,
    ...row.run,
    reasons: row.reasons?.map((reason) => reason.text),
    flags: row.flags?.map((flag) => flag.code),
    review: row.review?.reason,
  }));
  const lines = [columns, ...records.map((record) => columns.map((name) => cell(record[name])))];
  // Excel takes a file for UTF-8 only after a byte-order mark.
  const file = new Blob(["\ufeff", ...lines.map((line) => line.join(",") + "\r\n")], { type: "text/csv" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "ranking.csv" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
