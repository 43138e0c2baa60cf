// What papan sends, as src/board/game/views.rs and its neighbours make it. A point is its number, counted row by row
// from the top left, and a pass is -1. Stones are a character for each point: X, O or a dot. Values are for Black.

type Color = "black" | "white";
type Mode = "play" | "study" | "learn";
type Grade = "inaccuracy" | "mistake" | "blunder";

interface MenuGame {
  name: string;
  title: string;
  size: number;
  rules: string[];
  opening_rules: string[];
  methods: string[];
  textbook: string[];
  has_handicap: boolean;
  has_even_openings: boolean;
  has_line: boolean;
}

interface Menu {
  games: MenuGame[];
  levels: string[];
  limits: { upload: number; comment: number; name: number };
  given: string | null;
}

interface Seat {
  name: string;
  method: string | null;
  level: string;
}

interface Terms {
  seats: Seat[];
  timing: { kind: string; main: number; extra: number; count?: number } | null;
  seconds: number | null;
}

interface GameView {
  kind: string;
  title: string;
  rules: string;
  /** The event and the date. */
  occasion: string[];
  options: Record<string, string>;
  handicap: number;
  columns: string[];
  rows: number[];
  is_in_squares: boolean;
  stars: number[];
  black: string;
  white: string;
  mode: Mode;
  terms: Terms | null;
  file: string | null;
}

/** The decision that an opening rule waits for. */
interface Choice {
  words: string;
  may_swap: boolean;
  may_add_two: boolean;
  most_declared: number;
  offerable: number[];
  offers: number[];
  is_offering: boolean;
}

interface PositionView {
  node: number;
  /** The last nodes of the line that is shown, and of the main line. */
  tip: number;
  head: number;
  number: number;
  stones: string;
  to_move: Color;
  last: { point: number; color: Color } | null;
  legal: number[];
  forbidden: number[];
  winning: number[];
  counts: { what: string; black: number; white: number };
  outcome: string | null;
  result: string;
  comment: string;
  markup: { point: number; text: string }[];
  opening: string | null;
  book: { point: number; discs: number }[];
  choice: Choice | null;
}

/** An entry for each step, each before its variations. Parents and the last two fields are places in these lists. */
interface TreeView {
  nodes: number[];
  parents: number[];
  points: number[];
  colors: string;
  names: Record<number, string>;
  commented: number[];
}

interface SeatView {
  is_person: boolean;
  wins: number;
  clock: { seconds: number; count: number } | null;
}

interface PlayView {
  phase: "playing" | "counting" | "over";
  black: SeatView;
  white: SeatView;
  draws: number;
  decider: Color;
  is_paused: boolean;
  is_thinking: boolean;
  hint: { words: string; points: number[] } | null;
  count: { dead: number[]; territory: string; words: string; is_papans: boolean; is_finished: boolean } | null;
  ending: string | null;
}

/** A move of a line, and the board after it. */
interface Frame {
  point: number;
  color: Color;
  stones: string;
}

interface Assessment {
  win_rate: number;
  lead: number | null;
  is_exact: boolean;
  forced: { winner: Color; plies: number } | null;
}

interface Candidate {
  point: number;
  value: Assessment;
  nodes: number;
  opening: string | null;
  line: Frame[];
}

interface Mistake {
  /** Its place in the line. */
  index: number;
  node: number;
  number: number;
  color: Color;
  point: number;
  grade: Grade;
  loss: number;
  cost: string;
}

interface StudyView {
  is_on: boolean;
  is_elsewhere: boolean;
  live: { candidates: Candidate[]; ownership: number[] | null; nodes: number; depth: number } | null;
  assessment: Assessment | null;
  best: Frame[] | null;
  mistake: { about: Mistake; words: string } | null;
  finding: {
    title: string;
    point: number | null;
    is_running: boolean;
    results: { words: string; line: Frame[] }[];
  } | null;
  quiz: { node: number; verdict: { kind: "pending" | "bad" | "good" | "best"; cost?: string } | null } | null;
}

interface Totals {
  phase: string;
  moves: number;
  best_moves: number;
  mean_loss: number;
  inaccuracies: number;
  mistakes: number;
  blunders: number;
}

interface ReviewView {
  end: number;
  win_rates: (number | null)[];
  leads: (number | null)[];
  unit: "points" | "discs" | "win_rate";
  mistakes: Mistake[];
  black: Totals[];
  white: Totals[];
  analyzer: string;
  pass: { look: "quick" | "full" | "deep"; left: number } | null;
}

interface Figure {
  number: number | null;
  text: string;
}

/** As docs/trees.md has it. */
interface SearchNode {
  parent: number | null;
  move: string | null;
  ply: number;
  level: "max" | "min";
  visit: number | null;
  best: boolean;
  relation: "=" | ">=" | "<=" | null;
  value: Figure | null;
  figures: Record<string, Figure>;
  board: string[];
}

interface SearchTree {
  title: string;
  view: "max" | "mover";
  visits: number;
  cut_at: number | null;
  nodes: SearchNode[];
  steps: { queue: { line: string[]; bound: Figure; solved: boolean }[]; length: number }[];
}

interface Lesson {
  method: string;
  result?: { move: string | null; value: string | null; nodes: number; is_cut_short: boolean; trees: SearchTree[] };
}

interface Views {
  menu: Menu;
  games: { id: string; summary: { title: string; rules: string; moves: number; result: string } }[];
  id: string;
  game: GameView;
  position: PositionView;
  tree: TreeView;
  play: PlayView | null;
  study: StudyView | null;
  review: ReviewView | null;
  lessons: Lesson[];
}

type Message = Partial<Views> & { error?: string; notice?: string };

interface Listing {
  count: number;
  from: number;
  page: number;
  games: {
    number: number;
    black?: string;
    white?: string;
    result?: string;
    moves?: number;
    error?: string;
    file?: string;
  }[];
  standings?: {
    rules: string;
    games_planned: number;
    engines: { name: string; games: number; points: number; elo: number | null; error: number | null }[];
  };
}

interface Opened {
  id?: string;
  warnings?: string[];
  listing?: Listing;
  error?: string;
}

// The page's own.

/** What only this tab knows. */
interface Local {
  /** The point under the pointer, or that a first tap has chosen. */
  aim: number | null;
  /** A stone that is shown before papan has answered. */
  pending: number | null;
  /** A line that plays out on the board. A pinned one stays when the pointer leaves. */
  preview: { line: Frame[]; shown: number; is_pinned: boolean; is_running: boolean } | null;
  /** The stones of a position that is being set up. */
  draft: string | null;
  /** What a click on the board does instead of a move. */
  tool: "life" | "offer" | null;
  shows_ownership: boolean;
  /** The position at the present step of a lesson. */
  visited: { stones: string; path: number[] } | null;
}

interface Mark {
  point: number;
  kind:
    | "last"
    | "winning"
    | "legal"
    | "forbidden"
    | "next"
    | "hint"
    | "candidate"
    | "owned"
    | "grade"
    | "number"
    | "label"
    | "chosen";
  /** Further classes. */
  style?: string;
  text?: string;
  small?: string;
  /** Of ownership, from 0 to 1. */
  share?: number;
  /** For screen readers. */
  words?: string;
}

interface Scene {
  stones: string;
  marks: Mark[];
  dead: number[];
  /** Where a click would put a stone. */
  playable: number[];
}
