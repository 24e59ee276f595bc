// The tiles, the filters' fields, and the chips that name the filters in force.

import {
  allPolicies,
  clusters,
  findings,
  lapses,
  matching,
  NO_LONGER_CHECKED,
  NOT_CHECKED,
  RESULTS,
  SEVERITIES,
} from "./data.js";
import { atLeast, button, byId, element, goTo, span, toneOf, userText } from "./dom.js";
import { FILTERS, filterBy, NO_FILTERS, state } from "./state.js";

const form = byId("filters");
const tiles = new Map();
const chosenFilters = () => FILTERS.filter((name) => state[name].trim());

export const showFindings = () => goTo("findings-title");

// A link may come from another report, with a value that this one lacks.
export function showChoice(field, value) {
  if (field.value !== value) field.value = value;
  if (field.selectedIndex === -1 && field.name !== "view") field.add(new Option(value, value, false, true));
  field.classList.toggle("chosen", value !== "");
}

function wordsFor(name, value) {
  if (name === "cluster") return clusters.get(value)?.label ?? value;
  return name === "severity" ? value.replace("-up", " and above") : value;
}

export function choicesFor(name) {
  if (name === "result") return RESULTS;
  if (name === "severity") return [...SEVERITIES.slice(1, -1).map((one) => `${one}-up`), ...SEVERITIES];
  const values = { cluster: clusters.keys(), policy: allPolicies }[name] ?? new Set(findings.map((one) => one[name]));
  const collator = new Intl.Collator("en", { numeric: true });
  return [...values].filter(Boolean).sort((a, b) => collator.compare(wordsFor(name, a), wordsFor(name, b)));
}

// What a click on the tile adds to the filters. Its count is of the list that they then give.
// Any filter might have matched something on a cluster that was not checked, so none applies to those.
function tileFilters(name) {
  if (name === NOT_CHECKED) return { ...NO_FILTERS, result: name };
  if (!SEVERITIES.includes(name)) return { result: name };
  return { severity: name, result: state.result && state.result !== NOT_CHECKED ? state.result : "open" };
}

const isChosen = (name) => Object.entries(tileFilters(name)).every(([filter, value]) => state[filter] === value);

function onTile(name) {
  if (!isChosen(name)) {
    filterBy(tileFilters(name));
    showFindings();
  } else if (SEVERITIES.includes(name)) {
    filterBy({ severity: "", result: state.result === "open" ? "" : state.result });
  } else {
    filterBy({ result: "" });
  }
}

function drawTile(name, tile, scope) {
  const filters = { ...state, ...tileFilters(name) };
  const count = (name === NOT_CHECKED ? lapses : matching(scope, filters)).length;
  const inView = [...clusters.values()].filter((cluster) => !state.cluster || cluster.name === state.cluster);
  const knowing = inView.filter((cluster) => cluster.knows[filters.result] ?? true);
  const isWhole = name === NOT_CHECKED || (knowing.length === inView.length && !inView.some((one) => one.isCut));
  const hasLooked = name === NOT_CHECKED || count > 0 || knowing.some((cluster) => !cluster.reason);
  const isKnown = hasLooked || !inView.length;
  tile.firstChild.textContent = isKnown ? atLeast(count, isWhole) : "not known";
  tile.classList.toggle("none", !count);
  tile.classList.toggle("not-known", !isKnown);
  tile.ariaPressed = isChosen(name);
}

function chip(name) {
  const remove = () => {
    filterBy({ [name]: "" });
    byId("findings-title").focus({ preventScroll: true });
  };
  const properties = { type: "button", className: "chip", title: "Remove this filter", onclick: remove };
  return element("button", properties, `${name}: `, userText("", wordsFor(name, state[name])), " \u00d7");
}

export function drawControls(scope) {
  for (const [name, tile] of tiles) drawTile(name, tile, scope);
  for (const name of [...FILTERS, "view"]) showChoice(form.elements[name], state[name]);
  byId("chips").replaceChildren(...chosenFilters().map(chip));
  const named = chosenFilters().map((name) => `${name}: ${wordsFor(name, state[name])}`);
  byId("printed-filter").textContent = named.length ? `Filtered by ${named.join("; ")}` : "Not filtered";
}

export function setUpControls() {
  const rare = [NO_LONGER_CHECKED, NOT_CHECKED].filter((result) => findings.some((one) => one.result === result));
  for (const name of [...SEVERITIES, "waived", "new", "fixed", ...rare]) {
    const onClick = () => onTile(name);
    tiles.set(name, button(`tile ${toneOf(name)}`, onClick, element("b", {}), " ", span("", name)));
  }
  byId("tiles").append(...tiles.values());
  for (const name of FILTERS.filter((one) => one !== "search")) {
    for (const value of choicesFor(name)) form.elements[name].add(new Option(wordsFor(name, value), value));
  }
  for (const field of form.elements) {
    // One search is one step for Back, however many keys it took.
    field.oninput = () => filterBy({ [field.name]: field.value }, field.name !== "search" || !state.search);
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    showFindings();
  };
  byId("clear").onclick = () => filterBy(NO_FILTERS);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.type === "search") return;
    event.preventDefault();
    const isAtChanges = byId("changes").getBoundingClientRect().bottom > innerHeight / 4;
    (isAtChanges ? byId("change-filters").elements.find : form.elements.search).focus();
  });
}
