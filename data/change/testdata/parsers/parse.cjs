// Prints a line for each file: a hash of its syntax tree, or "error". The first argument is the folder of TypeScript.
const crypto = require("node:crypto");
const fs = require("node:fs");
const ts = require(process.argv[2]);

function spell(node, words) {
  const declares = ts.isVariableDeclarationList(node) ? node.flags & ts.NodeFlags.BlockScoped : "";
  words.push(node.kind, ts.isSourceFile(node) ? "" : node.text, node.operator, node.token, node.isTypeOnly, declares);
  ts.forEachChild(node, (child) => void spell(child, words));
  words.push("end");
  return words;
}

for (const name of process.argv.slice(3)) {
  const file = ts.createSourceFile(name, fs.readFileSync(name, "utf8"), ts.ScriptTarget.Latest);
  const hash = crypto.createHash("sha256").update(JSON.stringify(spell(file, []))).digest("hex");
  console.log(file.parseDiagnostics.length > 0 ? "error" : hash);
}
