// The frame: it shows one screen at a time, and passes it keys and dropped files.
import { service } from "./client.js";
import { byId, setText } from "./dom.js";
import { dropped } from "./files.js";
import * as locate from "./locate.js";
import * as rank from "./rank.js";

const screens = { rank, locate };
let canLocate = false;

const currentName = () => (canLocate && location.hash === "#locate" ? "locate" : "rank");
const current = () => screens[currentName()];

function showScreen() {
  for (const name of Object.keys(screens)) {
    byId(`${name}-screen`).hidden = name !== currentName();
    byId(`${name}-tab`).ariaCurrent = name === currentName() ? "page" : null;
  }
}

document.addEventListener("service", ({ detail: { model, repositories } }) => {
  setText(byId("model"), model);
  byId("token-field").hidden = true;
  canLocate = repositories.length > 0;
  byId("tabs").hidden = !canLocate;
  showScreen();
});

for (const tab of byId("tabs").children) {
  // A new entry in the history would lack the work that is saved in this one.
  tab.onclick = (event) => {
    event.preventDefault();
    history.replaceState(history.state, "", tab.hash);
    showScreen();
  };
}
window.onhashchange = showScreen;

document.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  current().form.requestSubmit();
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
  current().addFiles(dropped(event.dataTransfer));
};

const connect = () => service().then(() => current().activity.complain(""), (error) => current().activity.complain(error.message));
byId("token-field").onsubmit = (event) => {
  event.preventDefault();
  connect();
};
connect();
