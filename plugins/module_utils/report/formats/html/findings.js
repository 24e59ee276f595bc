// The list of findings: one by one, once for all their clusters, or under their waivers.

import { showFindings } from "./controls.js";
import { clusters, findings, isGone, lapses, NOT_CHECKED, ruleOf } from "./data.js";
import { alertLine, button, byId, counted, element, fill, grouped, number, pager, userText } from "./dom.js";
import { idOf, printedRow, rowElement } from "./finding_rows.js";
import { filterBy, go, NO_FILTERS, state } from "./state.js";

const ROWS_ON_A_PAGE = 50;
const ROWS_ON_PAPER = 1000;
const LAPSES_SHOWN = 5;

const keyOf =
  (...fields) =>
  (finding) =>
    JSON.stringify(fields.map((field) => finding[field]));
const sameFinding = keyOf("id", "result", "severity", "message", "reason", "owner", "expires");
const sameWaiver = keyOf("policy", "reason", "owner", "expires");

const turnPage = (page) => go({ page, open: [] });
const findingPagers = [
  pager(byId("finding-pages"), "findings", ROWS_ON_A_PAGE, turnPage),
  pager(byId("finding-pages-below"), "findings", ROWS_ON_A_PAGE, (page) => {
    turnPage(page);
    showFindings();
  }),
];

function rowsOf(listed) {
  if (state.result === NOT_CHECKED) return listed.map((lapse) => [lapse]);
  const ordered = state.result === "waived" ? listed.toSorted((a, b) => a.expires.localeCompare(b.expires)) : listed;
  if (state.view === "waivers") return [...grouped(ordered, sameWaiver).values()];
  return state.view === "grouped" ? [...grouped(ordered, sameFinding).values()] : ordered.map((finding) => [finding]);
}

function statusOf(listed, rows, unit, unchecked) {
  const notChecked = (count) => `${counted(count, "cluster")} not checked`;
  if (state.result === NOT_CHECKED) return notChecked(listed.length);
  const inRows = rows.length === listed.length ? "" : `, in ${counted(rows.length, unit)}`;
  return counted(listed.length, "finding") + inRows + (unchecked.length ? `; ${notChecked(unchecked.length)}` : "");
}

// They are no findings, so they stand below every page of the list.
function lapseList(unchecked) {
  const showAll = () => {
    filterBy({ ...NO_FILTERS, result: NOT_CHECKED });
    showFindings();
  };
  const rest = unchecked.length - LAPSES_SHOWN;
  const more = rest > 0 && element("p", {}, button("link", showAll, `${counted(rest, "more cluster")} not checked`));
  return [...unchecked.slice(0, LAPSES_SHOWN).map((lapse) => rowElement([lapse])), more];
}

// What has become of a linked finding that the list lacks.
function linkNotice(id) {
  const finding = findings.find((one) => idOf(one) === id);
  if (finding) {
    const fate = isGone(finding) ? `is ${finding.result}` : "does not match the filters";
    return [alertLine(finding.result === "fixed" ? "fixed" : "", `The linked finding ${fate}.`), rowElement([finding])];
  }
  const name = id.slice(id.indexOf("@") + 1);
  const why = userText("", `${name} ${whyLacking(clusters.get(name))}.`);
  return [alertLine("", "This report lacks the linked finding: ", why)];
}

// A link does not tell the finding's namespace or policy, so its absence never proves a fix.
function whyLacking(cluster) {
  if (!cluster) return "is not in it";
  if (cluster.reason) return "was not checked";
  if (!cluster.isComplete) return "was not wholly checked";
  if (cluster.namespaces.length) return `was checked only in ${cluster.namespaces.join(", ")}`;
  return "may have fixed it, or may no longer be checked for it";
}

function remedyList(rows) {
  const withRemedy = rows.flat().filter((finding) => finding.remedy);
  const list = element("dl", {});
  for (const [finding] of grouped(withRemedy, keyOf("policy", "rule", "remedy")).values()) {
    list.append(userText("", ruleOf(finding), "dt"), userText("", finding.remedy, "dd"));
  }
  return withRemedy.length ? [element("div", { className: "bar" }, element("h3", {}, "Remedies")), list] : [];
}

function drawPrinted(rows, unit) {
  const printed = rows.slice(0, ROWS_ON_PAPER);
  const cut = `Only the first ${number(printed.length)} of ${counted(rows.length, unit)} are printed.`;
  byId("findings-on-paper").textContent =
    printed.length < rows.length ? `${cut} Filter the list to print the rest.` : "";
  fill(byId("findings"), printed.map(printedRow));
  fill(byId("remedies"), remedyList(printed));
}

export function drawFindings(listed, isPrinted) {
  const rows = rowsOf(listed);
  const isOfLapses = state.result === NOT_CHECKED;
  const unit = isOfLapses ? "cluster" : ({ waivers: "waiver", grouped: "row" }[state.view] ?? "finding");
  const unchecked = isOfLapses ? [] : lapses.filter((lapse) => !state.cluster || lapse.cluster === state.cluster);
  // A link's finding may have moved to another page since it was copied.
  const placeOf = (id) => rows.findIndex((row) => row.some((finding) => idOf(finding) === id));
  const linked = state.open.map(placeOf).find((at) => at >= 0);
  const page = linked === undefined ? state.page : Math.floor(linked / ROWS_ON_A_PAGE) + 1;
  const [shown] = findingPagers.map((turn) => turn(rows, page, `${unit}s`));
  const missing = state.open.filter((id) => placeOf(id) < 0 && !unchecked.some((lapse) => idOf(lapse) === id));

  byId("count").textContent = statusOf(listed, rows, unit, unchecked);
  fill(byId("linked"), missing.flatMap(linkNotice));
  fill(byId("lapses"), lapseList(unchecked));
  if (isPrinted) drawPrinted(rows, unit);
  else fill(byId("findings"), shown.map(rowElement));
  if (!rows.length) byId("findings").append(element("p", { className: "hint empty" }, "Nothing to list."));
}
