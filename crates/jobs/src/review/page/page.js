"use strict";
const $ = (id) => document.getElementById(id);
const [data, clips] = JSON.parse($("data").textContent);
const WIDTH = 10;
const PIECES = "IOTSZJL";

// Words and elements. Whatever comes from the recording goes in as text, and never as markup.

const grouped = (count) => count.toLocaleString("en");
const short = (figure) => figure.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 });
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const isRisk = data.scale === "risk";
const odds = (value) => (value < data.leastOdds ? "very high" : `1 in ${short(Math.exp(value))}`);
const figure = (value) => (isRisk ? odds(value) : `${counted(Math.round(value), "row")} free`);
// Every figure for a board comes from here, so that no two are rounded apart.
const danger = (place) => {
  const { end, value } = positionAt.get(key(place));
  return end?.lost ? "lost" : figure(value);
};
const judgesRisk = data.objective === "survive";
const price = (cost) => (judgesRisk ? `${short(Math.exp(cost))}× risk` : cost < data.fatalCost ? `costs ${short(cost)}` : "risks the game");
const SIDES = "AB";
function named(place) {
  const { game, at, side } = positionAt.get(key(place));
  return `${data.games > 1 ? `Game ${game}, piece` : "Piece"} ${grouped(at)}${data.sides ? ` · ${SIDES[side]}` : ""}`;
}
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
const positions = clips.flatMap(({ game, from, offset, cells, frames, lost }) => {
  let boards = [cells];
  return frames.map(([value, queue, held, played, contest], step) => {
    const { side = 0, waiting, boards: given } = contest ?? {};
    boards = given ?? boards;
    const position = { game, at: from + step, offset: offset + step, side, board: boards[side], other: boards[1 - side], waiting, value, queue, held, played };
    if (played) boards = boards.with(side, locked(boards[side], played));
    else position.end = { lost };
    return position;
  });
});
positions.forEach((position, index) => (position.index = index));
const [positionAt, verdictAt, endingAt] = [positions, data.verdicts, data.endings].map(byPlace);

// One page of a fumen: the field from the top down as runs of colours, the piece, and the queue as a quiz.
function fumen({ board, played, queue, held }) {
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const [ROWS, CELLS, NO_PIECE, HAS_COMMENT] = [23, 240, 4 * 32 * 240, 8 * 32 * 240];
  const digits = (number, count) => Array.from({ length: count }, (_, i) => DIGITS[Math.floor(number / 64 ** i) % 64]).join("");
  const number = (figures, base) => figures.reduceRight((sum, figure) => sum * base + figure, 0);
  if (board.length > ROWS * WIDTH || played?.[2] === "") return "";
  const field = board.padEnd(ROWS * WIDTH, ".").match(/.{10}/g).reverse().join("").padEnd(CELLS, ".");
  const runs = field.match(/(.)\1*/g).map((run) => (8 + ".ILOZTJSX".indexOf(run[0])) * CELLS + run.length - 1);
  const piece = played ? number([...played[2]].map((digit) => DIGITS.indexOf(digit)), 64) : NO_PIECE;
  const quiz = queue && escape(`#Q=[${held}](${queue[0]})${queue.slice(1)}`);
  const fours = (quiz.match(/.{1,4}/g) ?? []).map((four) => digits(number([...four].map((c) => c.charCodeAt(0) - 32), 96), 5));
  const page = quiz ? digits(piece + HAS_COMMENT, 3) + digits(quiz.length, 2) + fours.join("") : digits(piece, 3);
  return `v115@${runs.map((run) => digits(run, 2)).join("")}${board ? "" : "A"}${page}`;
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

const missing = ({ attack }) => (attack ? attack[1] - attack[0] : 0);
const sendable = ({ attack }) => `The known pieces could send ${attack[1]}, and after this move ${attack[0]}`;

function comment({ end }, verdict, ending) {
  if (end) return `The game ends here${ending ? `: ${ending.how}` : end.lost ? ": it is lost" : ""}.`;
  if (!verdict) return "This move was not among those searched.";
  if (verdict.cost >= data.leastCost) {
    if (judgesRisk) return `This move ran ${short(Math.exp(verdict.cost))}× the risk of the best one.`;
    return `Against the best move for ${data.objective}, this one ${price(verdict.cost)}.${missing(verdict) > 0 ? ` ${sendable(verdict)}.` : ""}`;
  }
  return verdict.cost > 0 ? "The search's move is hardly better." : "The search found no better move.";
}

// Why a step is not possible.
function edge(position) {
  const { at, end, index } = position;
  const isFirst = at > 0 && !isNext(positions[index - 1], position);
  const isLast = !end && !isNext(position, positions[index + 1]);
  if (!isFirst && !isLast) return at ? "" : "This is the start of the game.";
  return `To stay small, this page holds no ${isFirst ? "earlier" : "later"} moves here. The terminal command below opens the whole game at this move.`;
}

function show(place) {
  shown = positionAt.get(key(place));
  const { game, at, board, end, queue, held, played, offset, index, side, other, waiting } = shown;
  const verdict = verdictAt.get(key(shown));
  $("where").textContent = named(shown);
  $("state").textContent = `Height ${board.length / WIDTH} of ${data.height} · ${isRisk && !end?.lost ? "risk of losing soon: " : ""}${danger(shown)}${waiting?.[side] ? ` · ${counted(waiting[side], "row")} of garbage on the way` : ""}`;
  const titled = (title, [piece]) => (piece === queue[0] ? title : `${title}, from hold`);
  $("played-title").textContent = played ? titled("Played", played) : "Last board";
  $("best-title").textContent = verdict ? titled("Best", verdict.best) : "After";
  $("edge").textContent = edge(shown);
  $("best").parentNode.hidden = !played;
  drawBoard($("played"), board, played);
  if (played) drawBoard($("best"), verdict ? board : locked(board, played), verdict?.best);
  if (data.sides) {
    $("other").parentNode.hidden = false;
    $("other-title").textContent = `Opponent, ${SIDES[1 - side]}`;
    drawBoard($("other"), other);
  }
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
  if (!$(name).value) return ($(`copy-${name}`).textContent = "No fumen");
  $(name).select();
  // A browser may refuse. The text is selected either way.
  const said = await navigator.clipboard?.writeText($(name).value).then(() => "Copied", () => null);
  $(`copy-${name}`).textContent = said ?? "Selected";
}

// The lists.

const LISTS = {
  calls: {
    row: (call) => [`Height ${call.height}, ${call.survived ? "survived" : "and then lost"}`, danger(call)],
    note: `The worst board of each episode, and ${isRisk ? "the risk of losing soon after it" : "the rows that were free where pieces enter"}.`,
  },
  mistakes: {
    row: (mistake) => {
      const { played, queue } = positionAt.get(key(mistake));
      return [`${played[0]} placed${played[0] === queue[0] ? "" : " from hold"}`, price(mistake.cost)];
    },
    note: `Moves that the search would have changed. It tried ${data.searched === data.pieces ? "every move" : `the ${grouped(data.searched)} that looked worst`}.`,
  },
  missed: {
    row: (mistake) => [sendable(mistake), counted(missing(mistake), "row")],
    note: "Mistakes after which the known pieces could send less.",
  },
  endings: {
    row: (ending) => [ending.how[0].toUpperCase() + ending.how.slice(1), counted(ending.lines, "line")],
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
    const [detail, amount] = row(moment);
    const button = element("button", { class: name }, named(moment), element("span", { class: "quiet" }, detail), element("b", {}, amount));
    button.onclick = () => {
      choose(index);
      $("viewer").scrollIntoView({ block: "nearest" });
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

// Every row of the lists has a mark. So has a loss in each bar, where there are too many losses to list.
const marks = [
  ...data.unlisted.map((moment) => ({ name: "endings", moment })),
  ...Object.keys(LISTS).reverse().flatMap((name) => data[name].map((moment, index) => ({ name, moment, index }))),
]
  .filter(({ moment }) => moment.lost !== false)
  .map((mark) => {
    const { offset, value } = positionAt.get(key(mark.moment));
    return { ...mark, x: offset / Math.max(data.pieces, 1), y: down(value) / 100 };
  });

// The nearest mark within reach, or else the worst board of the bar.
function under({ clientX, clientY }) {
  const REACH = 14;
  const { left, top, width, height } = $("chart").getBoundingClientRect();
  const distance = ({ x, y }) => Math.hypot(left + x * width - clientX, top + y * height - clientY);
  const nearest = marks.reduce((best, mark) => (best && distance(best) <= distance(mark) ? best : mark), null);
  const index = Math.floor(((clientX - left) / width) * data.chart.length);
  return nearest && distance(nearest) <= REACH ? nearest : { moment: data.chart[Math.max(0, Math.min(index, data.chart.length - 1))] };
}

function drawChart() {
  const area = (field, kind) =>
    shape("path", { class: kind, d: `M0 100${data.chart.map((bar) => `V${down(bar[field]).toFixed(1)}h1`).join("")}V100Z` });
  $("bars").setAttribute("viewBox", `0 0 ${data.chart.length} 100`);
  $("bars").append(area("value", "worst"), area("mean", "typical"));
  $("scale").append(...[peak, (peak + data.calm) / 2, data.calm].map((value) => element("span", {}, value || !isRisk ? figure(value) : "lost")));
  $("length").textContent = `${grouped(data.pieces)} pieces`;
  $("marks").append(...marks.map(({ name, x, y }) => element("span", { class: name, style: `left: ${100 * x}%; top: ${100 * y}%` })));
  $("chart").onclick = (event) => {
    const { name, moment, index } = under(event);
    if (index === undefined) return show(moment);
    showList(name);
    choose(index);
  };
  $("chart").onmousemove = (event) => {
    const { moment } = under(event);
    $("hover").textContent = `${named(moment)}: ${danger(moment)}`;
  };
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

$("cut").hidden = !data.cut;
document.title = `${data.file} · quadrop review`;
$("file").textContent = data.file;
$("about").textContent = `Played by ${data.sides?.map((name, side) => `${name} (${SIDES[side]})`).join(" against ") ?? data.player} under ${data.rules}`;
$("show-missed").hidden = data.objective !== "attack";
document.body.classList.toggle("match", Boolean(data.sides));
$("method").textContent = `${data.method} ${isRisk ? "A risk is that network's own, were it to play on from the board. " : ""}The page holds the moves around each moment, and the terminal command opens the rest.`;
for (const [name, count] of Object.entries({ Games: data.games, Lost: data.losses, Pieces: data.pieces, Lines: data.lines, "Highest stack": data.peak })) {
  $("totals").append(element("div", {}, element("dt", {}, name), element("dd", {}, grouped(count))));
}
if (data.pieces) {
  document.body.style.setProperty("--rows", data.rows);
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
