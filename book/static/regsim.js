// Draws the charts, and marks what scrolls sideways.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".regsim-chart").forEach(drawChart);
  const wide = document.querySelectorAll(".bd-article :is(table, picture, div.math)");
  new Set([...wide].map(scrollerOf).filter(Boolean)).forEach(addScrollCue);
});

// The settings are kept in the page's history entry, so that Back restores the controls and the chart alike.
async function drawChart(element, position) {
  const key = `chart${position}`;
  const chart = JSON.parse(element.firstElementChild.textContent);
  const settings = chart.params.filter((setting) => setting.bind);
  for (const setting of settings) setting.value = history.state?.[key]?.[setting.name] ?? setting.value;
  const { view } = await vegaEmbed(element, chart, { actions: false, renderer: "svg" });
  // Otherwise the browser moves the controls back by itself, without telling the chart.
  for (const control of element.querySelectorAll("input, select")) control.autocomplete = "off";
  element.addEventListener("change", () => {
    const chosen = Object.fromEntries(settings.map(({ name }) => [name, view.signal(name)]));
    history.replaceState({ ...history.state, [key]: chosen }, "");
  });
}

function scrollerOf(element) {
  if (element.matches(".bd-article")) return null;
  return getComputedStyle(element).overflowX === "auto" ? element : scrollerOf(element.parentElement);
}

function addScrollCue(scroller) {
  const cue = document.createElement("p");
  Object.assign(cue, { className: "scroll-cue", textContent: "Scroll sideways for more →", hidden: true });
  scroller.before(cue);
  new ResizeObserver(() => {
    cue.hidden = scroller.scrollWidth <= scroller.clientWidth + 1;
    scroller.tabIndex = cue.hidden ? -1 : 0;
    if (cue.hidden) return;
    // Under a cell that spans rows, a row's first cell is not in the first column.
    for (const cell of scroller.querySelectorAll("tr > :first-child")) {
      if (cell.offsetLeft <= cell.closest("table").rows[0].cells[0].offsetLeft) cell.classList.add("key");
    }
  }).observe(scroller);
}
