"""The page's style sheet, light and dark. No meaning rests on colour alone."""

from __future__ import annotations

STYLE = """
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --line: #e2e5ea; --text: #1b2230; --quiet: #5b6576; --accent: #2457d6;
  --red: #be2232; --orange: #b1480a; --amber: #8a6400; --green: #16733f; --violet: #6b3fc4;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f131a; --card: #181e28; --line: #2a3240; --text: #e5e9f0; --quiet: #9aa5b6; --accent: #82abff;
    --red: #ff808a; --orange: #ffa366; --amber: #e6c15c; --green: #62d295; --violet: #bda1ff;
  }
}
.critical, .fail, .failed, .heat, [data-passed="false"] { --tone: var(--red); }
.high { --tone: var(--orange); }
.medium, .warn, .warnings { --tone: var(--amber); }
.low, .new { --tone: var(--accent); }
.info, .skip, .none { --tone: var(--quiet); }
.error, .not-checked, .unknown { --tone: var(--violet); }
.passed, .fixed:not(.none), .clean, [data-passed="true"] { --tone: var(--green); }

* { box-sizing: border-box; }
[hidden], #notes:empty { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px; }
body {
  max-width: 1400px; margin: 0 auto; padding: 24px;
  background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1, h2, p, dl, dd { margin: 0; }
h2 { font-size: 15px; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
button, input, select {
  padding: 5px 10px; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit;
}
button, summary, #map th, #map td { cursor: pointer; }
button:hover { border-color: var(--quiet); }
button[aria-disabled="true"] { opacity: 0.4; cursor: default; }
.hint, .about, .product { color: var(--quiet); font-size: 13px; }

/* The verdict */
header { display: flex; flex-wrap: wrap; gap: 8px 24px; align-items: end; justify-content: space-between; }
header, #notes { margin: 0 0 16px; }
h1 { font-size: 17px; font-weight: 400; }
h1 strong { margin-right: 10px; color: var(--tone); font-size: 28px; letter-spacing: -0.02em; }
.about span { display: block; }
#notes {
  padding: 10px 16px; border-left: 3px solid var(--amber); border-radius: 6px; list-style: none;
  background: color-mix(in srgb, var(--amber) 12%, var(--card));
}

#tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(104px, 1fr)); gap: 10px; }
.tile { padding: 10px 14px; border-radius: 10px; text-align: left; }
.tile b { display: block; color: var(--tone); font-size: 24px; line-height: 1.2; }
.tile span { color: var(--quiet); text-transform: capitalize; }
.tile.none b { font-weight: 400; }

.card { overflow: hidden; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.bar { display: flex; flex-wrap: wrap; gap: 8px 12px; align-items: center; padding: 12px 16px; }
.bar > .hint { flex: 1 1 160px; }
nav { display: flex; gap: 6px; align-items: center; }
nav button { padding: 1px 10px; }
.badge {
  padding: 2px 8px; border-radius: 10px; font-size: 12px; font-weight: 600; white-space: nowrap;
  background: color-mix(in srgb, var(--tone) 13%, var(--card)); color: var(--tone);
}

/* The heat map */
.scroll { overflow-x: auto; padding: 0 13px 13px; }
#map { width: 100%; min-width: 900px; border-spacing: 3px; table-layout: fixed; }
#map th, #map td { padding: 4px 8px; border-radius: 4px; text-align: center; }
#map :focus-visible { outline-offset: 1px; }
#map thead th { padding-inline: 2px; color: var(--quiet); font-size: 12px; font-weight: 500; vertical-align: bottom; }
#map tbody th { font-weight: 600; }
#map .name { width: 15%; }
#map .total { width: 64px; padding-inline: 0 12px; text-align: right; }
#map .status { width: 112px; }
#map .name, #map .status, #map tbody th { padding-inline: 2px; text-align: left; }
#map .reason { overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: nowrap; }
.clean { background: color-mix(in srgb, var(--tone) 9%, var(--card)); color: var(--tone); }
.unknown {
  --stripe: color-mix(in srgb, var(--tone) 11%, var(--card));
  background: repeating-linear-gradient(135deg, var(--stripe) 0 6px, var(--card) 6px 9px); color: var(--tone);
}
.heat { background: color-mix(in srgb, var(--tone) var(--strength), var(--card)); font-weight: 600; }
.level-1 { --strength: 16%; }
.level-2 { --strength: 30%; }
.level-3 { --strength: 46%; }
.level-4 { --strength: 100%; color: var(--card); }

/* The findings */
#filters { padding-top: 0; gap: 8px; }
#filters input { flex: 1 1 220px; }
#filters select { max-width: 200px; }
details { border-top: 1px solid var(--line); }
details:hover, details[open] { background: color-mix(in srgb, var(--quiet) 6%, var(--card)); }
summary {
  display: grid; grid-template-columns: 10px 60px 76px 1.1fr 2fr 3fr 1.3fr; gap: 4px 12px; padding: 8px 16px;
}
summary::before { content: "\\203a"; height: 20px; color: var(--quiet); text-align: center; }
details[open] summary::before { rotate: 90deg; }
.severity { color: var(--tone); font-weight: 600; }
.message, dd { white-space: pre-wrap; }
.message .badge { margin-right: 6px; }
.policy, dt { color: var(--quiet); }
dl { display: grid; grid-template-columns: 64px 1fr; gap: 4px 12px; padding: 2px 16px 12px 38px; }
.path, .file { font: 13px/20px ui-monospace, monospace; }

@media (max-width: 800px) {
  body { padding: 12px; }
  summary { grid-template-columns: 10px 60px 76px 1fr; }
  .resource, .message, .policy { grid-column: 2 / -1; }
}
@media print {
  #filters, nav button { display: none; }
  body { print-color-adjust: exact; }
}
"""
