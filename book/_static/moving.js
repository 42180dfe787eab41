// Replace the still of each irbl_lib.plots.show_moving with its chart and the chart's inputs.
document.querySelectorAll("figure.irbl-moving").forEach((figure) => {
  const still = figure.firstElementChild;
  const spec = JSON.parse(figure.querySelector("script").textContent);
  const [inputs, chart] = ["inputs", "chart"].map((className) =>
    Object.assign(document.createElement("div"), { className }),
  );
  chart.role = "img";
  chart.ariaLabel = still.querySelector("img").alt;
  still.before(inputs, chart);

  // Vega-Lite fits a single view to its container, but lets the axes of stacked views stick out.
  const draw = async (width) => {
    const sized = JSON.parse(JSON.stringify(spec), (key, value) =>
      key == "width" && value == "container" ? width : value,
    );
    sized.autosize = { type: "pad", resize: true };
    inputs.replaceChildren();
    return (await vegaEmbed(chart, sized, { actions: false, renderer: "svg", bind: inputs })).view;
  };
  let view, drawnFor, queue = Promise.resolve();
  const fit = async () => {
    const room = Math.min(figure.clientWidth, 680);
    if (!room || room == drawnFor) return; // folded away, or only the height has changed
    drawnFor = room;
    const chosen = [...inputs.querySelectorAll("[name]")].map((e) => [e.name, view.signal(e.name)]);
    view?.finalize();
    view = await draw(room);
    const excess = chart.querySelector("svg").width.baseVal.value - room;
    view.finalize();
    view = await draw(Math.max(room - excess, room / 2));
    chosen.forEach(([name, value]) => view.signal(name, value));
    await view.runAsync();
    // Or after Back, the browser restores the reader's choices over a chart that is drawn anew.
    inputs.querySelectorAll("input, select").forEach((input) => (input.autocomplete = "off"));
    still.remove();
    figure.classList.add("ready");
  };
  new ResizeObserver(() => (queue = queue.then(fit))).observe(figure);
});
