// A row of the list of findings: the findings that are shown as one.

import { clusters, expiryWarning, factsOf, ruleOf } from "./data.js";
import { badge, counted, element, grouped, some, span, userText } from "./dom.js";
import { remember, state } from "./state.js";

const CODE_FACTS = ["Field", "Value", "File"];
const NAMES_ON_PAPER = 3;

const distinct = (row, textOf) => [...new Set(row.map(textOf))].filter(Boolean);
const labelOf = (finding) => clusters.get(finding.cluster).label;
const isOfAWaiver = ([finding]) => state.view === "waivers" && finding.result === "waived";
export const idOf = (finding) => `${finding.id}@${finding.cluster}`;

function oneOrCount(texts, noun) {
  return texts.length > 1 ? counted(texts.length, noun) : texts[0];
}

function expiryBadge(finding) {
  const warning = finding.expires && expiryWarning(finding);
  return warning && badge(warning, "near");
}

function findingSummary(row) {
  const [finding] = row;
  const isNew = row.some((one) => one.trend);
  return [
    span("badges", badge(finding.result), isNew && badge("new")),
    span(`severity ${finding.severity}`, finding.severity),
    Object.assign(userText("cluster", oneOrCount(distinct(row, labelOf), "cluster")), { title: finding.cluster }),
    span(
      "subject",
      userText("resource", finding.resource),
      finding.container && span("container", "container ", userText("", finding.container)),
    ),
    span("said", userText("message", finding.message), expiryBadge(finding)),
    userText("policy", ruleOf(finding)),
  ];
}

function waiverSummary(row) {
  const [finding] = row;
  const places = distinct(row, labelOf);
  return [
    span("expiry", `until ${finding.expires}`, expiryBadge(finding)),
    userText("cluster", oneOrCount(places, "cluster")),
    span("subject", userText("owner", finding.owner), span("container", counted(row.length, "finding"))),
    span("said", userText("message", finding.reason)),
    userText("policy", finding.policy),
  ];
}

// Where the findings of a row differ in a fact, each version is given with the clusters that have it.
function versionsOf(row, textOf, most = Infinity) {
  const versions = grouped(row, textOf);
  const whose = (having) => versions.size > 1 && some(distinct(having, labelOf), most);
  return [...versions].filter(([text]) => text).map(([text, having]) => ({ text, whose: whose(having) }));
}

function rowFacts(row) {
  const all = new Map(row.map((finding) => [finding, factsOf(finding)]));
  const facts = Object.keys(all.get(row[0])).map((term) => [term, versionsOf(row, (one) => all.get(one)[term])]);
  if (row.length === 1) return facts;
  const named = (finding) => labelOf(finding) + (finding.trend && " (new)");
  return [["Clusters", [{ text: distinct(row, named).join(", ") }]], ...facts.filter(([term]) => term !== "Cluster")];
}

function waiverFacts(row) {
  const covered = (one) => [labelOf(one), one.resource, ruleOf(one), one.path].filter(Boolean).join(" \u00b7 ");
  return [["Covers", distinct(row, covered).map((text) => ({ text }))]];
}

function factList(row) {
  const list = element("dl", {});
  for (const [term, versions] of isOfAWaiver(row) ? waiverFacts(row) : rowFacts(row)) {
    const className = `fact-${term.toLowerCase()}${CODE_FACTS.includes(term) ? " code" : ""}`;
    if (versions.length) list.append(element("dt", {}, term));
    for (const { text, whose } of versions) {
      list.append(
        element("dd", { className }, userText("", text), whose && span("whose", " on ", userText("", whose))),
      );
    }
  }
  return list;
}

const summaryOf = (row) => element("summary", {}, ...(isOfAWaiver(row) ? waiverSummary(row) : findingSummary(row)));

export function rowElement(row) {
  const ids = row.map(idOf);
  const summary = summaryOf(row);
  const open = ids.some((id) => state.open.includes(id));
  const details = element("details", { className: "finding", open }, summary, open && factList(row));
  // `toggle` would also fire for a row that is drawn open.
  summary.onclick = () => {
    if (!summary.nextSibling) details.append(factList(row));
    remember({ open: details.open ? state.open.filter((id) => !ids.includes(id)) : [...state.open, ids[0]] });
  };
  return details;
}

// One more line has what is needed to find the field. The remedy is printed once, after the list.
export function printedRow(row) {
  const [finding] = row;
  const waiver = finding.expires && `until ${finding.expires}, ${finding.owner}: ${finding.reason}`;
  const versions = (textOf) =>
    some(versionsOf(row, textOf, NAMES_ON_PAPER).map(({ text, whose }) => (whose ? `${text} (${whose})` : text)));
  const places = [versions((one) => one.path), versions((one) => one.file), waiver];
  const names = distinct(row, labelOf);
  const parts = isOfAWaiver(row) ? [some(distinct(row, (one) => one.resource))] : places;
  const summary = summaryOf(row);
  summary.append(userText("where", [...parts, names.length > 1 && some(names)].filter(Boolean).join(" \u00b7 ")));
  return element("details", { className: "finding" }, summary);
}
