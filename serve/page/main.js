// The form: it gathers a bug and patches, and asks the service to rank them.
import { call } from "./client.js";
import { byId } from "./dom.js";
import * as patches from "./patches.js";
import * as results from "./results.js";

const form = byId("form");
let service;
let request = new AbortController();

function complain(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
  if (message) byId("problem").scrollIntoView({ block: "nearest" });
}

function refuse(field, message) {
  byId(field).focus();
  throw new Error(message);
}

async function learnService() {
  service ??= await call("v1/info");
  byId("model").textContent = service.model;
  byId("model").hidden = false;
  byId("key-hint").textContent = service.bug_sources.length
    ? `Looked up in ${service.bug_sources.join(", ")}.`
    : "This server looks up no keys. Start it with --jira, --github or --bugs.";
}

function showSource() {
  byId("key-fields").hidden = form.source.value !== "key";
  byId("report-fields").hidden = form.source.value === "key";
}

function addPasted() {
  if (byId("paste").value.trim()) patches.add("pasted", new Blob([byId("paste").value]));
  byId("paste").value = "";
}

function readBug() {
  const tests = byId("tests").value.trim();
  if (form.source.value === "key") return { id: byId("key").value.trim() || refuse("key", "Give a bug key."), tests };
  const bug = { title: byId("title").value.trim(), description: byId("description").value.trim(), tests };
  return bug.title || bug.description || tests ? bug : refuse("title", "Give the bug a title or a description.");
}

async function rank() {
  request.abort();
  const { signal } = (request = new AbortController());
  complain("");
  document.body.ariaBusy = "true";
  try {
    addPasted();
    const bug = readBug();
    await learnService();
    const room = Math.floor((service.limits.body_bytes * 3) / 4); // Base64 makes four bytes of three.
    if (patches.totalBytes() > room) refuse("files", `The patches are larger than ${room >> 20} MiB together. Remove some, or use qtr rank.`);
    const candidates = await patches.candidates();
    if (!candidates.length) refuse("files", "Add at least one patch.");
    results.show(await call("v1/rank", { bug, candidates, explain: true }, signal));
  } catch (error) {
    if (!signal.aborted) complain(error.message);
  } finally {
    if (signal === request.signal) document.body.ariaBusy = "false";
  }
}

function clear() {
  request.abort();
  for (const id of ["title", "description", "key", "tests", "paste"]) byId(id).value = "";
  patches.clear();
  results.hide();
  complain("");
}

async function tryExample() {
  const example = await call("page/example.json");
  clear();
  form.source.value = "report";
  showSource();
  byId("title").value = example.bug.title;
  byId("description").value = example.bug.description;
  for (const { id, diff } of example.candidates) patches.add(id, new Blob([diff]));
  await rank();
}

form.onsubmit = (event) => {
  event.preventDefault();
  rank();
};
form.onchange = showSource;
byId("clear").onclick = clear;
byId("add-pasted").onclick = addPasted;
byId("example").onclick = () => tryExample().catch((error) => complain(error.message));
byId("files").onchange = ({ target }) => {
  for (const file of target.files) patches.add(file.name, file);
  target.value = "";
};
document.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.onsubmit(event);
};

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
document.ondragover = (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  patches.addDropped(event.dataTransfer).catch((error) => complain(error.message));
};

showSource();
learnService().catch((error) => complain(error.message));
