// Runs once for each grid of figures, with Gradio's `element`, `props`, `watch` and `trigger` in scope.

const Plotly = window.Plotly;
const hasWebGL = (window.graphshotWebGL ??= Boolean(document.createElement("canvas").getContext("webgl")));
const copy = (value) => JSON.parse(JSON.stringify(value)); // Plotly changes what it is given
const ink = () => getComputedStyle(element).getPropertyValue("--body-text-color").trim();
const grid = element.querySelector(".gs-plots");
const isMap = grid.classList.contains("gs-map");
const cards = [];
let drawn = null;
let titles = [];

function addCard() {
  const card = Object.assign(document.createElement("figure"), { className: "gs-figure" });
  const [caption, plot, notes] = ["figcaption", "div", "small"].map((name) => card.appendChild(document.createElement(name)));
  cards.push({ card, caption, plot, notes });
}

function listen(plot) {
  const send = (act, points) => {
    const values = points.map((point) => point.customdata).filter((value) => value !== undefined);
    if (values.length) trigger("select", { act, dataset: props.paint?.dataset, scene: drawn, values });
  };
  plot.on("plotly_click", (event) => send("pick", event.points.slice(0, 1)));
  plot.on("plotly_selected", (event) => event && send("lasso", event.points));
}

function draw() {
  const root = element.querySelector(".gs-plots");
  const figures = copy(props.figures ?? []);
  while (cards.length > figures.length) {
    const { card, plot } = cards.pop();
    Plotly.purge(plot);
    card.remove();
  }
  while (cards.length < figures.length) addCard();
  for (const { card } of cards) if (card.parentNode !== root) root.appendChild(card);
  if (!root.offsetWidth) return; // hidden, and drawn when it is shown
  figures.forEach((figure, i) => {
    const { card, caption, plot, notes } = cards[i];
    caption.textContent = figure.title;
    notes.textContent = (figure.notes ?? []).join("\n");
    card.style.borderTopColor = figure.colour ?? "";
    if (!hasWebGL) for (const trace of figure.data) trace.type = trace.type.replace(/gl$/, "");
    const font = { color: ink(), family: getComputedStyle(element).fontFamily };
    const modebar = { bgcolor: "rgba(0,0,0,0)", color: "#94a3b8", activecolor: ink() };
    const config = {
      displayModeBar: isMap,
      displaylogo: false,
      scrollZoom: isMap,
      showTips: false,
      modeBarButtons: [["pan2d", "lasso2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
    };
    if (isMap) {
      titles = figure.data[1].text;
      figure.layout.height = Math.min(figure.layout.height, Math.max(320, root.offsetWidth));
    }
    const axis = figure.layout.xaxis;
    if (axis.tickvals) {
      // Keep only as many names as this width has room for.
      const every = Math.ceil((axis.tickvals.length * 18) / (plot.offsetWidth * (figure.data[0].type === "heatmap" ? 0.45 : 0.8)));
      for (const key of ["tickvals", "ticktext"]) axis[key] = axis[key].filter((_, i) => i % every === 0);
    }
    const isNew = !plot.on;
    Plotly.react(plot, figure.data, { ...figure.layout, width: plot.offsetWidth, font, modebar }, config);
    if (isNew) listen(plot);
  });
  drawn = figures[0]?.layout.uirevision;
  paint();
}

// Colour the map, and move its rings and diamonds, without touching the zoom.
function paint() {
  if (!isMap || !cards[0]?.plot.on || !props.paint || props.paint.scene !== drawn) return;
  const { palette, names, rings, given, ...packed } = copy(props.paint);
  const unpack = (text) => text && Array.from(text, (letter) => letter.charCodeAt(0) - 35);
  const [shades, guesses, sureness] = [packed.shades, packed.guesses, packed.sureness].map(unpack);
  const text = guesses ? titles.map((title, i) => `${title}<br>${names[guesses[i]]}, ${sureness[i]}%`) : titles;
  const stops = palette.flatMap((colour, i) => [i, i + 1].map((edge) => [edge / palette.length, colour]));
  const kept = undefined;
  Plotly.update(
    cards[0].plot,
    {
      x: [kept, rings.x, given.x],
      y: [kept, rings.y, given.y],
      customdata: [kept, rings.customdata, given.customdata],
      text: [text, rings.text, given.text],
      "marker.color": [shades, ink(), given.colours],
      "marker.colorscale": [stops, kept, kept],
      "marker.cmin": [-0.5, kept, kept],
      "marker.cmax": [palette.length - 0.5, kept, kept],
      "marker.size": [kept, rings.sizes, kept],
      "marker.line.color": [kept, ink(), ink()],
      selectedpoints: null,
    },
    { selections: [] },
    [1, 2, 3],
  );
}

let width = 0;
new ResizeObserver(() => {
  if (width !== (width = element.offsetWidth)) draw();
}).observe(element);
new MutationObserver(draw).observe(document.body, { attributeFilter: ["class"] }); // light or dark
watch("figures", draw);
watch("paint", paint);
draw();
