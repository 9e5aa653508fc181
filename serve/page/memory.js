// What the user has entered outlasts a reload, and goes when the tab is closed.

const unsaved = new Set();

const warnBeforeLeaving = (event) => event.preventDefault();

// Session storage holds about 5 MB. The tab's history holds more, but is slower to write.
const places = [
  (key, value) => sessionStorage.setItem(key, JSON.stringify(value)),
  (key, value) => {
    history.replaceState({ ...history.state, [key]: value }, "");
    sessionStorage.removeItem(key);
  },
];

export function remember(key, value) {
  unsaved.add(key);
  for (const save of places) {
    try {
      save(key, value);
      unsaved.delete(key);
      break;
    } catch {
      // It is full, or the browser forbids it.
    }
  }
  window.onbeforeunload = unsaved.size ? warnBeforeLeaving : null;
}

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "");
  } catch {
    return history.state?.[key];
  }
}

export const readFields = (form) => Object.fromEntries(new FormData(form));

// fillFields empties the fields that have no value given.
export function fillFields(form, values = {}) {
  form.reset();
  for (const [name, value] of Object.entries(values)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
}
