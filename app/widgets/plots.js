// Draws a grid of figures. It runs once a grid, with Gradio's `element`, `props` and `watch` in scope.

const Plotly = window.Plotly; // a `gr.Plot` would replace the global with another version
const hasWebGL = (window.graphshotWebGL ??= Boolean(document.createElement("canvas").getContext("webgl")));
const grid = element.querySelector(".gs-plots");
const isMap = grid.classList.contains("gs-map");
const [NODES, RINGS, GIVEN] = [1, 2, 3]; // the map's traces, after its edges
const FIRST_PRINTABLE = 35; // see `_packed` in paint.py
const cards = [];
let drawnScene = null;
let titles = [];

const copy = (value) => JSON.parse(JSON.stringify(value)); // Plotly changes what it is given
const ink = () => getComputedStyle(element).getPropertyValue("--body-text-color").trim();
const unpack = (text) => text && Array.from(text, (letter) => letter.charCodeAt(0) - FIRST_PRINTABLE);

function addCard() {
  const card = Object.assign(document.createElement("figure"), { className: "gs-figure" });
  const [caption, plot, notes] = ["figcaption", "div", "small"].map((name) =>
    card.appendChild(document.createElement(name)),
  );
  cards.push({ card, caption, plot, notes });
}

function listen(plot) {
  const send = (act, points) => {
    const values = points.map((point) => point.customdata).filter((value) => value !== undefined);
    const detail = { act, values, ...(isMap && { dataset: props.paint?.dataset }) };
    if (values.length) grid.dispatchEvent(new CustomEvent("graphshot-action", { bubbles: true, detail }));
  };
  plot.on("plotly_click", (event) => plot.clickable && send("pick", event.points.slice(0, 1)));
  plot.on("plotly_selected", (event) => event && send("lasso", event.points));
}

// The map fills what is left of the first screen.
function mapHeight() {
  const ABOVE = 215;
  return Math.max(320, Math.min(window.innerHeight - ABOVE, grid.offsetWidth, 720));
}

function drawFigure(figure, { card, caption, plot, notes }) {
  caption.textContent = figure.title;
  notes.textContent = (figure.notes ?? []).join("\n");
  card.style.borderTopColor = figure.colour ?? "";
  if (figure.svg || plot.firstChild?.nodeName === "svg") {
    Plotly.purge(plot);
    plot.innerHTML = figure.svg ?? "";
  }
  if (figure.svg) return;
  if (!hasWebGL) for (const trace of figure.data) trace.type = trace.type.replace(/gl$/, "");
  for (const trace of figure.data) if (trace.textfont) trace.textfont.color = ink();
  const layout = {
    ...figure.layout,
    ...(isMap && { height: mapHeight() }),
    width: plot.offsetWidth,
    font: { color: ink(), family: getComputedStyle(element).fontFamily, size: 11 },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "#94a3b8", activecolor: ink() },
  };
  const config = {
    displayModeBar: isMap,
    displaylogo: false,
    scrollZoom: isMap,
    showTips: false,
    modeBarButtons: [["pan2d", "lasso2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
  };
  const isNew = !plot.on;
  plot.clickable = figure.clickable;
  Plotly.react(plot, figure.data, layout, config);
  if (isNew) listen(plot);
}

function draw() {
  const figures = copy(props.figures ?? []);
  while (cards.length > figures.length) {
    const { card, plot } = cards.pop();
    Plotly.purge(plot);
    card.remove();
  }
  while (cards.length < figures.length) addCard();
  for (const { card } of cards) if (card.parentNode !== grid) grid.appendChild(card);
  if (!grid.offsetWidth) return; // hidden, and drawn when it is shown
  if (isMap) titles = figures[0]?.data[NODES].text;
  figures.forEach((figure, place) => drawFigure(figure, cards[place]));
  drawnScene = figures[0]?.layout.uirevision;
  paint();
}

// Colour the map, and move its rings and diamonds, without touching the zoom.
function paint() {
  if (!isMap || !cards[0]?.plot.on || !props.paint || props.paint.scene !== drawnScene) return;
  const { palette, names, rings, given, words, ...packed } = copy(props.paint);
  const [shades, predicted, confidence] = [packed.shades, packed.predicted, packed.confidence].map(unpack);
  const hover = (title, i) => (predicted ? `${title}<br>${names[predicted[i]]}, ${confidence[i]}%` : title);
  const stops = palette.flatMap((colour, i) => [i, i + 1].map((edge) => [edge / palette.length, colour]));
  const kept = undefined;
  const traces = {
    x: [kept, rings.x, given.x],
    y: [kept, rings.y, given.y],
    customdata: [kept, rings.customdata, given.customdata],
    text: [titles.map(hover), rings.text, given.text],
    "marker.color": [shades, ink(), given.colours],
    "marker.colorscale": [stops, kept, kept],
    "marker.cmin": [-0.5, kept, kept],
    "marker.cmax": [palette.length - 0.5, kept, kept],
    "marker.size": [kept, rings.sizes, kept],
    "marker.line.color": [kept, ink(), ink()],
    selectedpoints: null, // or the next lasso selects nothing
  };
  const bgcolor = getComputedStyle(element).getPropertyValue("--body-background-fill").trim();
  const annotations = words.map((each) => ({ ...each, showarrow: false, bgcolor, opacity: 0.85 }));
  Plotly.update(cards[0].plot, traces, { selections: [], annotations }, [NODES, RINGS, GIVEN]);
}

let width = 0;
new ResizeObserver(() => {
  const before = width;
  width = element.offsetWidth;
  if (width && width !== before) draw();
}).observe(element);
new MutationObserver(draw).observe(document.body, { attributeFilter: ["class"] }); // light or dark
watch("figures", draw);
watch("paint", paint);
draw();
