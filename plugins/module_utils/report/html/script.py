"""The page's script. It draws one page of each list, and only ever puts users' text in text nodes."""

from __future__ import annotations

SCRIPT = r"""
"use strict";

const SEVERITIES = ["critical", "high", "medium", "low", "info"];
const PAGE_SIZES = { findings: 50, clusters: 15, policies: 10 };
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const WORDS = { skip: "waived" };

const byId = (id) => document.getElementById(id);
const filters = byId("filters").elements;
const data = JSON.parse(byId("data").textContent);
const findings = data.rows.map((row) => {
  const finding = {};
  data.fields.forEach((field, at) => (finding[field] = data.texts[row[at]]));
  return finding;
});

const isOpen = (finding) => finding.result !== "skip" && finding.result !== "fixed";
const open = findings.filter(isOpen);
const RESULTS = {
  open: isOpen,
  ...Object.fromEntries(["fail", "error", "warn", "skip"].map((result) => [result, (one) => one.result === result])),
  ...("new" in data.summary && { new: (one) => one.trend === "new", fixed: (one) => one.result === "fixed" }),
};

// Building blocks

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const span = (className, ...children) => element("span", { className }, ...children);
const number = (value) => value.toLocaleString("en");
const atLeast = (value, isWhole) => number(value) + (isWhole ? "" : "+");

function grouped(items, field) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item[field])) groups.set(item[field], []);
    groups.get(item[field]).push(item);
  }
  return groups;
}

// Shows one page of a list, with buttons to turn it. They stay enabled at the ends, so that they keep the focus.
function pager(nav, noun, draw) {
  const size = PAGE_SIZES[noun];
  const label = span("hint");
  const button = (text, name, step) =>
    element("button", { ariaLabel: `${name} ${noun}`, onclick: () => turn(start + step) }, text);
  const [previous, next] = [button("\u2039", "Previous", -size), button("\u203a", "Next", size)];
  let items = [];
  let start = 0;

  function turn(to) {
    if (to !== 0 && !(to in items)) return;
    start = to;
    const end = Math.min(start + size, items.length);
    label.textContent = `${number(start + 1)}\u2013${number(end)} of ${number(items.length)} ${noun}`;
    previous.ariaDisabled = start === 0;
    next.ariaDisabled = end === items.length;
    nav.hidden = items.length <= size;
    draw(items.slice(start, end));
  }

  nav.append(label, previous, next);
  return (all) => {
    items = all;
    turn(0);
  };
}

// The findings

function findingRow(finding) {
  const facts = {
    Rule: `${finding.policy}/${finding.rule}` + (finding.title && `: ${finding.title}`),
    Path: finding.path,
    File: finding.source,
    Remedy: finding.remedy,
    Waiver: finding.waiver,
  };
  const summary = element(
    "summary",
    {},
    span("badges", span(`badge ${finding.result}`, WORDS[finding.result] ?? finding.result)),
    span(`severity ${finding.severity}`, finding.severity),
    span("cluster", finding.cluster),
    span("resource", finding.resource),
    span("message", finding.trend && span("badge new", "new"), finding.message),
    span("policy", finding.policy),
  );
  const terms = Object.entries(facts)
    .filter(([, text]) => text)
    .flatMap(([term, text]) => [element("dt", {}, term), element("dd", { className: term.toLowerCase() }, text)]);
  return element("details", {}, summary, element("dl", {}, ...terms));
}

const listFindings = pager(byId("finding-pages"), "findings", (page) =>
  byId("findings").replaceChildren(...page.map(findingRow)),
);

function applyFilters() {
  const words = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasResult = RESULTS[filters.result.value] ?? ((one) => one.result !== "fixed");
  const chosen = ["severity", "cluster", "policy"].map((field) => [field, filters[field].value]);
  const text = (one) => (one.text ??= Object.values(one).join("\n").toLowerCase());
  const matching = findings.filter(
    (one) =>
      hasResult(one) &&
      chosen.every(([field, value]) => !value || one[field] === value) &&
      words.every((word) => text(one).includes(word)),
  );
  byId("count").textContent = `${number(matching.length)} listed`;
  listFindings(matching);
}

function filterBy(values) {
  byId("filters").reset();
  for (const [name, value] of Object.entries(values)) filters[name].value = value;
  applyFilters();
  byId("filters").scrollIntoView({ block: "nearest" });
}

// The tiles

function tile(name, value, values, isWhole) {
  const properties = { className: `tile ${name}${value ? "" : " none"}`, onclick: () => filterBy(values) };
  return element("button", properties, element("b", {}, atLeast(value, isWhole)), " ", span("", WORDS[name] ?? name));
}

function drawTiles() {
  const bySeverity = grouped(open, "severity");
  const others = ["skip", "new", "fixed"].filter((result) => result in data.summary);
  const isWhole = !data.clusters.some((cluster) => cluster.truncated);
  byId("tiles").append(
    ...SEVERITIES.map((severity) =>
      tile(severity, bySeverity.get(severity)?.length ?? 0, { severity, result: "open" }, isWhole),
    ),
    ...others.map((result) => tile(result, data.summary[result], { result }, isWhole || result === "skip")),
  );
}

// The heat map

const openByCluster = grouped(open, "cluster");
const shown = { clusters: [], policies: [] };
let mostInACell = 1;
for (const ofCluster of openByCluster.values()) {
  for (const cell of grouped(ofCluster, "policy").values()) mostInACell = Math.max(mostInACell, cell.length);
}

function gridCell(tag, properties, values, ...children) {
  return element(tag, { ...properties, tabIndex: -1, onclick: () => filterBy(values) }, ...children);
}

// An empty cell reads as clean only if the whole cluster was seen.
function heatCell(cluster, policy, found = []) {
  const values = { cluster: cluster.name, policy, result: "open" };
  const described = (text) => ({ title: `${cluster.name}, ${policy}: ${text}` });
  if (!found.length) {
    return cluster.complete
      ? gridCell("td", { className: "clean", ...described("no open finding") }, values, "\u00b7")
      : gridCell("td", { className: "unknown", ...described("not known") }, values, "?");
  }
  const level = 1 + Math.floor((4 * Math.log(found.length)) / Math.log(Math.max(mostInACell + 1, 10)));
  const className = `heat level-${level}${found.every((one) => one.result === "warn") ? " warnings" : ""}`;
  const text = [...grouped(found, "result")].map(([result, some]) => `${number(some.length)} ${result}`).join(", ");
  return gridCell("td", { className, ...described(text) }, values, atLeast(found.length, !cluster.truncated));
}

function mapRow(cluster) {
  const values = { cluster: cluster.name };
  const byPolicy = grouped(openByCluster.get(cluster.name) ?? [], "policy");
  const counts = Object.entries(cluster.summary).map(([name, count]) => `${number(count)} ${WORDS[name] ?? name}`);
  const { fail, error, warn } = cluster.summary;
  const status = span(`badge ${cluster.status.replace(" ", "-")}`, cluster.status);
  const reason = { className: "unknown reason", colSpan: shown.policies.length || 1, title: cluster.reason };
  return element(
    "tr",
    {},
    gridCell("th", { scope: "row", title: `${cluster.name} ${cluster.server}` }, values, cluster.name),
    gridCell("td", { className: "status" }, values, status),
    gridCell("td", { className: "total", title: counts.join(", ") }, values, number(fail + error + warn)),
    ...(cluster.reason
      ? [gridCell("td", reason, values, cluster.reason)]
      : shown.policies.map((policy) => heatCell(cluster, policy, byPolicy.get(policy)))),
  );
}

function drawMap() {
  const heading = (text, values, className = "") => gridCell("th", { scope: "col", className }, values, text);
  const policies = shown.policies.map((policy) => heading(policy, { policy }));
  const fixed = [heading("Cluster", {}, "name"), heading("Status", {}, "status"), heading("Open", {}, "total")];
  const header = element("tr", {}, ...fixed, ...policies);
  header.cells[0].tabIndex = 0;
  if (!policies.length) header.append(heading("", {}));
  byId("map").replaceChildren(element("thead", {}, header), element("tbody", {}, ...shown.clusters.map(mapRow)));
}

// The map is one stop for Tab, and the arrow keys move within it.
function onMapKey(event) {
  const cell = event.target;
  const [down, right] = MOVES[event.key] ?? [];
  if (event.key === "Enter" || event.key === " ") {
    cell.click();
  } else if (down !== undefined) {
    const cells = byId("map").rows[cell.parentElement.rowIndex + down]?.cells;
    cells?.[Math.min(cell.cellIndex + right, cells.length - 1)]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function onMapFocus(event) {
  byId("map").querySelector("[tabindex='0']").tabIndex = -1;
  event.target.tabIndex = 0;
}

function showMap(noun, nav, items) {
  pager(nav, noun, (page) => {
    shown[noun] = page;
    drawMap();
  })(items);
}

// Start

const unchecked = new Set(data.clusters.filter((cluster) => cluster.reason).map((cluster) => cluster.name));
const mapped = findings.filter((one) => !unchecked.has(one.cluster));
const worstPolicies = [...grouped(mapped, "policy")]
  .map(([policy, found]) => [policy, found.filter(isOpen).length])
  .sort((a, b) => b[1] - a[1])
  .map(([policy]) => policy);
const choices = {
  result: Object.keys(RESULTS),
  severity: SEVERITIES,
  cluster: data.clusters.map((cluster) => cluster.name).sort(),
  policy: [...grouped(findings, "policy").keys()].sort(),
};
for (const [name, values] of Object.entries(choices)) {
  for (const value of values) filters[name].add(new Option(name === "result" ? (WORDS[value] ?? value) : value, value));
}

byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => filterBy({}));
byId("map").addEventListener("keydown", onMapKey);
byId("map").addEventListener("focusin", onMapFocus);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== filters.search) {
    event.preventDefault();
    filters.search.focus();
  }
});

drawTiles();
showMap("policies", byId("policy-pages"), worstPolicies);
showMap("clusters", byId("cluster-pages"), data.clusters);
applyFilters();
byId("blocked").remove();
document.querySelector("main").hidden = false;
"""
