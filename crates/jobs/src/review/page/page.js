"use strict";
const $ = (id) => document.getElementById(id);
const [data, clips] = JSON.parse($("data").textContent);
const WIDTH = 10;
const PIECES = "IOTSZJL";

// Words and elements. Whatever comes from the recording goes in as text, and never as markup.

const grouped = (count) => count.toLocaleString("en");
const short = (figure) => figure.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 });
const odds = (value) => (value < 0.05 ? "1 in 1" : `1 in ${short(Math.exp(value))}`);
const times = (cost) => `${short(Math.exp(cost))}×`;
const named = ({ game, at }) => (data.games > 1 ? `Game ${game}, piece ${grouped(at)}` : `Piece ${grouped(at)}`);
const colour = (letter) => (letter === "X" ? "var(--grey)" : `rgb(${data.colours[PIECES.indexOf(letter)]})`);

function filled(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}
const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes) => filled(document.createElementNS($("bars").namespaceURI, tag), attributes, []);

// Positions. A board is a string of cells from the bottom up, and a move is [piece, cells, fumen digits].

function locked(board, [piece, cells]) {
  const all = [...board.padEnd(WIDTH * (1 + Math.floor(Math.max(...cells) / WIDTH)), ".")];
  cells.forEach((cell) => (all[cell] = piece));
  return all.join("").match(/.{10}/g).filter((row) => row.includes(".")).join("");
}

const key = ({ game, at }) => `${game} ${at}`;
const byPlace = (moments) => new Map(moments.map((moment) => [key(moment), moment]));
const positions = clips.flatMap(({ game, from, offset, cells, frames }) =>
  frames.map(([value, queue, held, played], step) => {
    const position = { game, at: from + step, offset: offset + step, board: cells, value, queue, held, played };
    cells = played ? locked(cells, played) : cells;
    return position;
  }),
);
positions.forEach((position, index) => (position.index = index));
const [positionAt, verdictAt, endingAt] = [positions, data.verdicts, data.endings].map(byPlace);

// One page of a fumen: the field from the top down as runs of colours, and then the piece.
function fumen({ board, played }) {
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const [ROWS, CELLS, NO_PIECE] = [23, 240, "AgH"];
  if (board.length > ROWS * WIDTH || played?.[2] === "") return "";
  const field = board.padEnd(ROWS * WIDTH, ".").match(/.{10}/g).reverse().join("").padEnd(CELLS, ".");
  const runs = field.match(/(.)\1*/g).map((run) => (8 + ".ILOZTJSX".indexOf(run[0])) * CELLS + run.length - 1);
  const digits = runs.map((run) => DIGITS[run % 64] + DIGITS[run >> 6]).join("");
  return `v115@${digits}${board ? "" : "A"}${played?.[2] ?? NO_PIECE}`;
}

// The viewer.

let shown;

function drawBoard(svg, board, move) {
  const rows = data.rows;
  const square = (cell, letter, kind) => {
    const [x, y] = [cell % WIDTH, rows - 1 - Math.floor(cell / WIDTH)];
    return shape("rect", { x: x + 0.05, y: y + 0.05, width: 0.9, height: 0.9, rx: 0.14, fill: colour(letter), class: kind });
  };
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${rows}`);
  svg.replaceChildren(
    shape("path", { d: `M0 ${rows - data.height}h${WIDTH}`, class: rows > data.height ? "ceiling" : "" }),
    ...[...board].flatMap((letter, cell) => (letter === "." ? [] : square(cell, letter, move ? "settled" : "plain"))),
    ...(move?.[1] ?? []).map((cell) => square(cell, move[0], "moved")),
  );
}

function comment({ played }, verdict, ending) {
  if (!played) return ending ? `The game ends here: ${ending.how}.` : "The game ends here.";
  if (!verdict) return "This move was not among those searched.";
  if (verdict.cost >= data.leastCost) return `This move ran ${times(verdict.cost)} the risk of the best one.`;
  return verdict.cost > 0 ? "The search's move is hardly better." : "The search found no better move.";
}

function show(place) {
  shown = positionAt.get(key(place));
  const { game, at, board, value, queue, held, played, offset, index } = shown;
  const verdict = verdictAt.get(key(shown));
  $("where").textContent = named(shown);
  $("state").textContent = `Height ${board.length / WIDTH} of ${data.height} · risk of losing soon: ${odds(value)}`;
  $("played-title").textContent = played ? "Played" : "Last board";
  $("best-title").textContent = verdict ? "Best" : "After";
  $("best").parentNode.hidden = !played;
  drawBoard($("played"), board, played);
  if (played) drawBoard($("best"), verdict ? board : locked(board, played), verdict?.best);
  const chip = (letter) => element("b", { style: `background: ${colour(letter)}` }, letter);
  const hand = Object.entries({ Current: queue.slice(0, 1), Next: queue.slice(1), Held: held }).filter(([, letters]) => letters);
  $("pieces").replaceChildren(...hand.map(([name, letters]) => element("span", {}, name, " ", ...[...letters].map(chip))));
  $("verdict").textContent = comment(shown, verdict, endingAt.get(key(shown)));
  $("verdict").className = verdict?.cost >= data.leastCost ? "mistakes" : "";
  $("fumen").value = fumen(shown);
  $("fumen").placeholder = "This board is too tall for a fumen";
  $("command").value = `${data.command} --game ${game} --at ${at}`;
  $("copy-fumen").textContent = $("copy-command").textContent = "Copy";
  $("back").disabled = !isNext(positions[index - 1], shown);
  $("forward").disabled = !isNext(shown, positions[index + 1]);
  $("cursor").style.left = across(offset);
  [...$("list").children].forEach((row, i) => row.firstChild.setAttribute("aria-current", key(data[list][i]) === key(shown)));
}

const isNext = (first, second) => first && second && first.game === second.game && first.at + 1 === second.at;

// Goes as far as the page has moves without a gap.
function step(by) {
  let index = shown.index;
  while (index < shown.index + by && isNext(positions[index], positions[index + 1])) index++;
  while (index > shown.index + by && isNext(positions[index - 1], positions[index])) index--;
  show(positions[index]);
}

async function copy(name) {
  $(name).select();
  // A browser may refuse. The text is selected either way.
  const said = await navigator.clipboard?.writeText($(name).value).then(() => "Copied", () => null);
  $(`copy-${name}`).textContent = said ?? "Selected";
}

// The lists.

const LISTS = {
  calls: {
    row: (call) => [`Height ${call.height}, ${call.survived ? "survived" : "and then lost"}`, odds(call.value)],
    note: "The worst board of each episode, and the risk of losing soon after it.",
  },
  mistakes: {
    row: (mistake) => [`${positionAt.get(key(mistake)).played[0]} placed, at a cost of ${mistake.cost.toFixed(2)}`, `${times(mistake.cost)} risk`],
    note: `Moves that the search would have changed, among the ${grouped(data.searched)} that it tried.`,
  },
  endings: {
    row: (ending) => [ending.how[0].toUpperCase() + ending.how.slice(1), `${grouped(ending.lines)} lines`],
    note: "Lost games come first.",
  },
};
let list, chosen;

function choose(index) {
  if (!data[list][index]) return;
  chosen = index;
  show(data[list][index]);
  const row = $("list").children[index];
  $("list").scrollTop = Math.min(row.offsetTop, Math.max($("list").scrollTop, row.offsetTop + row.offsetHeight - $("list").clientHeight));
}

function showList(name) {
  [list, chosen] = [name, -1];
  const [moments, { row, note }] = [data[name], LISTS[name]];
  Object.keys(LISTS).forEach((other) => $(`show-${other}`).setAttribute("aria-pressed", other === name));
  $("list").replaceChildren(...moments.map((moment, index) => {
    const [detail, figure] = row(moment);
    const button = element("button", { class: name }, named(moment), element("span", { class: "quiet" }, detail), element("b", {}, figure));
    button.onclick = () => {
      choose(index);
      $("where").scrollIntoView({ block: "nearest" });
    };
    return element("li", {}, button);
  }));
  const part = moments.length < data.counts[name] ? ` These are ${moments.length} of ${grouped(data.counts[name])}.` : "";
  $("note").textContent = (moments.length ? "" : "None. ") + note + part;
  choose(0);
}

// The chart. Its floor is an empty board, and its top is a lost game, or else a little above the worst board.

const lowest = Math.min(data.calm, ...data.chart.map((bar) => bar.value));
const peak = Math.max(0, lowest - 0.15 * (data.calm - lowest) - 0.5);
const down = (value) => 100 * Math.min(1, (value - peak) / Math.max(data.calm - peak, 0.01));
const across = (offset) => `${(100 * offset) / Math.max(data.pieces, 1)}%`;

function barUnder({ clientX }) {
  const { left, width } = $("chart").getBoundingClientRect();
  const index = Math.floor(((clientX - left) / width) * data.chart.length);
  return data.chart[Math.max(0, Math.min(index, data.chart.length - 1))];
}

function drawChart() {
  const area = (field, kind) =>
    shape("path", { class: kind, d: `M0 100${data.chart.map((bar) => `V${down(bar[field]).toFixed(1)}h1`).join("")}V100Z` });
  $("bars").setAttribute("viewBox", `0 0 ${data.chart.length} 100`);
  $("bars").append(area("value", "worst"), area("mean", "typical"));
  $("scale").append(...[peak, (peak + data.calm) / 2, data.calm].map((value) => element("span", {}, value ? odds(value) : "lost")));
  $("length").textContent = `${grouped(data.pieces)} pieces`;
  const MARKED = 12;
  for (const name of Object.keys(LISTS).reverse()) {
    data[name].slice(0, MARKED).forEach((moment, index) => {
      if (moment.lost === false) return;
      const { offset, value } = positionAt.get(key(moment));
      const mark = element("button", { class: name, title: named(moment), tabindex: -1, style: `left: ${across(offset)}; top: ${down(value)}%` });
      mark.onclick = (event) => {
        event.stopPropagation();
        showList(name);
        choose(index);
      };
      $("marks").append(mark);
    });
  }
  $("chart").onclick = (event) => show(barUnder(event));
  $("chart").onmousemove = (event) => ($("hover").textContent = `${named(barUnder(event))}: ${odds(barUnder(event).value)}`);
  $("chart").onmouseleave = () => ($("hover").textContent = "Click to see a moment");
  $("chart").onmouseleave();
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const stride = event.shiftKey ? 10 : 1;
  const action = {
    arrowleft: () => step(-stride),
    arrowright: () => step(stride),
    j: () => choose(chosen + 1),
    k: () => choose(chosen - 1),
    c: () => copy("fumen"),
  }[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
}

document.title = `${data.file} · quadrop review`;
$("file").textContent = data.file;
$("about").textContent = `Played by ${data.player} under ${data.rules}`;
$("method").textContent = `${data.method} A risk is that network's own, were it to play on from the board. The page holds the moves around each moment, and the terminal command opens the rest.`;
for (const [name, count] of Object.entries({ Games: data.games, Lost: data.losses, Pieces: data.pieces, Lines: data.lines })) {
  $("totals").append(element("div", {}, element("dt", {}, name), element("dd", {}, grouped(count))));
}
if (data.pieces) {
  drawChart();
  showList("calls");
  Object.keys(LISTS).forEach((name) => ($(`show-${name}`).onclick = () => showList(name)));
  ["fumen", "command"].forEach((name) => ($(`copy-${name}`).onclick = () => copy(name)));
  $("back").onclick = () => step(-1);
  $("forward").onclick = () => step(1);
  document.onkeydown = press;
} else {
  document.querySelector("main").replaceChildren(element("p", { id: "danger", class: "card" }, "This recording holds no move."));
}
