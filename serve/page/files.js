// Files and folders from the user's disk, as a list of {path, file}.

export const chosen = (input) => [...input.files]
  .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
  .filter(({ path }) => !path.includes("/."));

export async function dropped(transfer) {
  // The browser empties the transfer at the first await.
  const files = [...transfer.files];
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return files.map((file) => ({ path: file.name, file }));
  return (await Promise.all(entries.map(walk))).flat();
}

// walk leaves out hidden files, so that a .git folder is not sent.
async function walk(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...settle) => entry.file(...settle)) }];
  const reader = entry.createReader();
  const children = [];
  for (let page; (page = await new Promise((...settle) => reader.readEntries(...settle))).length; ) children.push(...page);
  return (await Promise.all(children.filter(({ name }) => !name.startsWith(".")).map(walk))).flat();
}

const read = ({ path, file }, method) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(`${path} cannot be read. Add it again.`));
    reader[method](file);
  });

export const asText = (item) => read(item, "readAsText");

export const asBase64 = async (item) => (await read(item, "readAsDataURL")).split(",")[1] ?? "";
