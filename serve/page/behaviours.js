// The groups of patches that no input told apart, each with the inputs that set it apart from the rest.
import { button, byId, countPatches, element } from "./dom.js";
import { witnessList } from "./findings.js";

const shownMembers = 8;
const shownWitnesses = 3;

export function showBehaviours(views) {
  const groups = Map.groupBy(views.filter(({ row }) => row.behaviour), ({ row }) => row.behaviour);
  byId("behaviours").hidden = !groups.size;
  byId("groups").replaceChildren(...[...groups].map(([number, members]) => group(number, members)));
}

function group(number, members) {
  const size = members.reduce((sum, { twins }) => sum + 1 + twins.length, 0);
  const witnesses = new Map(members.flatMap(({ row }) => row.witnesses ?? []).map((witness) => [witness.input, witness]));
  return element("li", "",
    element("div", "members",
      element("p", "", element("span", "tag plain", `behaviour ${number}`), " ", element("span", "hint", countPatches(size))),
      ...members.slice(0, shownMembers).map(({ row, card }) => button("link name", row.id, `Show ${row.id}`, () => unfold(card))),
      members.length > shownMembers && element("span", "hint", `and ${members.length - shownMembers} more`)),
    witnessList([...witnesses.values()].slice(0, shownWitnesses)));
}

function unfold(card) {
  card.querySelector("details").open = true;
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView();
}
