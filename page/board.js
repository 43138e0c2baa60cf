// The picture of the board: its wood once for each game, and then each scene.

import { find, part, svg } from "./dom.js";
import { labelGrid, layGrid } from "./grid.js";
import { currentScene } from "./scene.js";
import { local, view, watch } from "./state.js";
import { piece, shapesOf } from "./stones.js";
import { colorOf } from "./words.js";

const STEP = 100;
/** @param {string} id */
const layer = (id) => find(id, SVGGElement);

/** @type {Map<number, SVGElement>} */
const stones = new Map();
/** @type {Scene} */
let drawn = { stones: "", marks: [], dead: [], playable: [] };

/** @param {number} point */
function placed(point) {
  const width = view.game.columns.length;
  return `translate(${STEP * (point % width)} ${STEP * Math.floor(point / width)})`;
}

/** @param {number} thickness */
function lines(thickness) {
  const { columns, rows, is_in_squares, kind } = view.game;
  const beyond = is_in_squares ? STEP / 2 : 0;
  const [right, bottom] = [columns, rows].map(({ length }) => STEP * (length - 1) + beyond);
  // Tic-tac-toe has no frame.
  const inset = kind === "tictactoe" ? STEP : 0;
  let d = "";
  for (let x = inset - beyond; x <= right - inset; x += STEP) d += `M${x} ${-beyond}V${bottom}`;
  for (let y = inset - beyond; y <= bottom - inset; y += STEP) d += `M${-beyond} ${y}H${right}`;
  return svg("path", { d, "stroke-width": thickness * (inset ? 2.5 : 1) });
}

function layBoard() {
  const { columns, rows, kind, stars } = view.game;
  const key = `${kind} ${columns.length}x${rows.length}`;
  if (document.body.dataset.board === key) return;
  document.body.dataset.board = key;
  const side = STEP * Math.max(columns.length, rows.length);
  const font = Math.min(38, side / 42);
  const margin = 1.7 * font;
  const [width, height] = [columns, rows].map(({ length }) => STEP * length + 2 * margin);
  const corner = -STEP / 2 - margin;
  find("picture", SVGSVGElement).setAttribute("viewBox", `${corner} ${corner} ${width} ${height}`);
  part("board").dataset.kind = kind;
  part("board").style.setProperty("--ratio", String(width / height));
  part("grid").style.inset = `${(100 * margin) / height}% ${(100 * margin) / width}%`;

  /** @type {(text: string, x: number, y: number) => SVGElement} */
  const label = (text, x, y) => svg("text", { x, y, "font-size": font }, text);
  /** @param {number} length */
  const edges = (length) => [corner + 0.55 * margin, corner + length - 0.55 * margin];
  layer("wood").replaceChildren(
    lines(side / 700),
    ...stars.map((point) => svg("circle", { r: 9, transform: placed(point) })),
    ...columns.flatMap((letter, column) => edges(height).map((y) => label(letter, STEP * column, y))),
    ...rows.flatMap((number, row) => edges(width).map((x) => label(String(number), x, STEP * row))),
  );
  layer("stones").replaceChildren();
  stones.clear();
  drawn = { stones: "", marks: [], dead: [], playable: [] };
  layGrid();
}

function drawScene() {
  const scene = currentScene();
  if (JSON.stringify(scene) === JSON.stringify(drawn)) return;
  [...scene.stones].forEach((stone, point) => {
    if (stone !== drawn.stones[point]) {
      const color = colorOf(stone);
      stones.get(point)?.remove();
      if (color)
        stones.set(point, layer("stones").appendChild(svg("use", { href: piece(color), transform: placed(point) })));
    }
    stones.get(point)?.classList.toggle("is-dead", scene.dead.includes(point));
  });
  const marks = scene.marks
    .filter((mark) => mark.point >= 0)
    .map((mark) => {
      const classes = `${mark.kind} ${mark.style ?? ""} on-${colorOf(scene.stones[mark.point]) ?? "empty"}`;
      return svg("g", { class: classes, transform: placed(mark.point) }, ...shapesOf(mark));
    });
  layer("marks").replaceChildren(...marks);
  labelGrid(scene);
  drawn = scene;
}

function drawAim() {
  const { aim } = local;
  const isShown = aim !== null && drawn.playable.includes(aim);
  layer("aim").replaceChildren(
    ...(isShown ? [svg("use", { href: piece(view.position.to_move), transform: placed(aim) })] : []),
  );
}

export function startBoard() {
  /** @type {import("./state.js").Topic[]} */
  const topics = [
    "game",
    "position",
    "tree",
    "play",
    "study",
    "pending",
    "preview",
    "draft",
    "tool",
    "shows_ownership",
    "visited",
  ];
  watch(["game"], layBoard);
  watch(topics, drawScene);
  watch([...topics, "aim"], drawAim);
}
