"""The page's frame. The verdict is in it, and so shows where scripts are blocked."""

from __future__ import annotations

from string import Template

MARKUP = Template("""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="$policy">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$verdict: security baseline</title>
<style>$style</style>
</head>
<body>
<header data-passed="$passed">
  <div>
    <p class="product">bulwark.k8s &middot; Security baseline</p>
    <h1><strong>$verdict</strong> $tally</h1>
  </div>
  <p class="about">$about</p>
</header>
<ul id="notes">$notes</ul>
<p id="blocked">The findings need JavaScript. If this viewer blocks it, download the file and open it.</p>
<main hidden>
  <section id="tiles" aria-label="Open findings by severity"></section>

  <section class="card" aria-labelledby="map-title">
    <div class="bar">
      <h2 id="map-title">Clusters by policy</h2>
      <p class="hint">Open findings. Move with the arrow keys; Enter lists a cell's findings.</p>
      <nav id="policy-pages" aria-label="Pages of policies"></nav>
      <nav id="cluster-pages" aria-label="Pages of clusters"></nav>
    </div>
    <div class="scroll"><table id="map" role="grid" aria-labelledby="map-title"></table></div>
  </section>

  <section class="card" aria-labelledby="findings-title">
    <div class="bar">
      <h2 id="findings-title">Findings</h2>
      <p id="count" class="hint" role="status"></p>
      <nav id="finding-pages" aria-label="Pages of findings"></nav>
    </div>
    <form id="filters" class="bar" role="search" autocomplete="off">
      <input name="search" type="search" aria-label="Search" aria-keyshortcuts="/" placeholder="Search  ( / )">
      <select name="result" aria-label="Result"><option value="">Any result</option></select>
      <select name="severity" aria-label="Severity"><option value="">Any severity</option></select>
      <select name="cluster" aria-label="Cluster"><option value="">Any cluster</option></select>
      <select name="policy" aria-label="Policy"><option value="">Any policy</option></select>
      <button id="clear" type="button">Clear</button>
    </form>
    <div id="findings"></div>
  </section>
</main>
<script id="data" type="application/json">$data</script>
<script>$script</script>
</body>
</html>
""")
