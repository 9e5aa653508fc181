// The list of patches to rank. The server finds them in the user's files, so the page parses nothing.
import { call, service } from "./client.js";
import { button, byId, count, element, setText } from "./dom.js";
import { asBase64 } from "./files.js";

// read returns the {candidates, skipped} of some files.
export async function read(files, signal) {
  const room = Math.floor(((await service(signal)).limits.job_body_bytes * 3) / 4); // Base64 makes four bytes of three.
  if (files.reduce((sum, { file }) => sum + file.size, 0) > room) {
    throw new Error(`These files are larger than ${room >> 20} MiB together. Add the folders that hold the patches, one at a time.`);
  }
  const encoded = await Promise.all(files.map(async (item) => ({ path: item.path, base64: await asBase64(item) })));
  return call("v1/candidates", { files: encoded }, signal);
}

// merged adds candidates to a list of patches. One that is there already is not added again.
export function merged(patches, candidates, pasted) {
  const byName = new Map(patches.map((patch) => [patch.candidate.id, patch]));
  for (const candidate of candidates) {
    const isOther = (patch) => patch && ["diff_base64", "bug"].some((field) => patch.candidate[field] !== candidate[field]);
    let id = candidate.id;
    for (let n = 2; isOther(byName.get(id)); n++) id = `${candidate.id} (${n})`;
    if (!byName.has(id)) byName.set(id, { candidate: { ...candidate, id }, pasted, key: Math.random() });
  }
  return [...byName.values()];
}

// byBug groups the patches whose files or records name a bug.
export const byBug = (patches) => Map.groupBy(patches.filter(({ candidate }) => candidate.bug), ({ candidate }) => candidate.bug);

// show lists patches. Only the first few hundred are drawn, which keeps typing quick.
export function show(patches, skipped, { remove, edit }) {
  const shown = 300;
  byId("patches").replaceChildren(...patches.slice(0, shown).map((patch) => {
    const { id, error } = patch.candidate;
    return element("li", "",
      Object.assign(element("span", "name", element("bdi", "", id)), { title: id }),
      error && Object.assign(element("span", "tag bad", "unreadable"), { title: error }),
      patch.pasted && button("link", "Edit", `Edit ${id}`, () => edit(patch)),
      button("remove", "×", `Remove ${id}`, () => remove(patch)));
  }));
  if (patches.length > shown) byId("patches").append(element("li", "hint", `and ${patches.length - shown} more`));
  setText(byId("skipped"), skipped.length && `Left out ${count(skipped.length, "file")} without a patch.`);
  byId("skipped").title = skipped.slice(0, 20).join("\n");
}
