// The list of patches to rank. Files are sent as bytes, so the page reads what the command line reads.
import { byId, element } from "./dom.js";

const patches = new Map();

export const totalBytes = () => [...patches.values()].reduce((sum, blob) => sum + blob.size, 0);

export function clear() {
  patches.clear();
  byId("patches").replaceChildren();
}

export function add(name, blob) {
  let id = name;
  for (let n = 2; patches.has(id); n++) id = `${name} (${n})`;
  patches.set(id, blob);

  const remove = element("button", "remove", "×");
  remove.type = "button";
  remove.ariaLabel = `Remove ${id}`;
  const item = element("li", "", element("span", "name", id), element("span", "hint", size(blob.size)), remove);
  remove.onclick = () => {
    patches.delete(id);
    (item.nextElementSibling?.querySelector("button") ?? byId("files")).focus();
    item.remove();
  };
  byId("patches").append(item);
}

export async function addDropped(transfer) {
  // The browser empties the transfer at the first await.
  const files = [...transfer.files];
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return files.forEach((file) => add(file.name, file));
  for (const entry of entries) await addEntry(entry);
}

async function addEntry(entry) {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) return add(entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle)));
  const reader = entry.createReader();
  for (let page; (page = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const child of page) await addEntry(child);
  }
}

export const candidates = () => Promise.all([...patches].map(async ([id, blob]) => ({ id, diff_base64: await base64(id, blob) })));

const base64 = (id, blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${id} has changed or gone since it was added. Remove it and add it again.`));
    reader.readAsDataURL(blob);
  });

const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${Math.round(bytes / 1000)} kB`);
