// Opening records: chosen, dropped or pasted. The page sends only the bytes that the user gave it, and papan reads them.

import { showGame } from "./connection.js";
import { closeDialogs, complain, find, onClick, openDialog, part, setText, show, toast } from "./dom.js";
import { showListing } from "./listing.js";
import { view, watch } from "./state.js";

/**
 * @typedef {object} Source
 * @property {"record" | "match" | "given"} kind
 * @property {string} name
 * @property {Blob} [body]
 * @property {(name: string) => Promise<File>} [fileOf] A match's own files.
 */

/**
 * The last collection or match, which the dialog offers again.
 * @type {Source | null}
 */
let listed = null;

/** @param {Promise<unknown>} work */
export function reporting(work) {
  work.catch((error) => complain(error.message));
}

/** @param {Source} source */
function remember(source) {
  listed = source;
  setText("given", `Games of ${source.name || "the pasted text"}`);
  show({ given: true });
}

/**
 * @param {Source} source
 * @param {{ game?: number, from?: number }} [choice]
 */
async function open(source, choice = {}) {
  const { kind, name, body, fileOf } = source;
  const { upload } = view.menu.limits;
  const subject = `cannot open ${name || "the text"}`;
  if (body && body.size > upload) throw new Error(`${subject}: it is larger than ${upload >> 20} MiB`);
  const query = new URLSearchParams({ name, like: view.id });
  Object.entries(choice).forEach(([key, number]) => query.set(key, String(number)));
  const response = await fetch(`open/${kind}?${query}`, { method: "POST", body });
  /** @type {Opened} */
  const { id, warnings = [], listing, error } = response.ok ? await response.json() : { error: await response.text() };
  if (listing) {
    remember(source);
    /** @param {Listing["games"][number]} game */
    const choose = ({ number, file }) =>
      reporting(fileOf && file ? fileOf(file).then(openFile) : open(source, { game: number }));
    showListing(name || "Pasted games", listing, choose, (from) => reporting(open(source, { from })));
  } else if (id) {
    closeDialogs();
    showGame(id);
    if (warnings.length > 0) toast(`Opened, with repairs:\n${warnings.join("\n")}`);
  } else {
    throw new Error(kind === "given" ? error : `${subject}: ${error}`);
  }
}

/** @param {File} file */
export function openFile(file) {
  return open({ kind: "record", name: file.name, body: file });
}

/**
 * The byte-order mark overrules any encoding that the text still names.
 * @param {string} text
 */
function openText(text) {
  return open({ kind: "record", name: "", body: new Blob(["\uFEFF", text]) });
}

/**
 * @param {string} name
 * @param {(name: string) => Promise<File>} findFile
 */
async function openMatch(name, findFile) {
  /** @param {string} wanted */
  const fileOf = (wanted) =>
    findFile(wanted).catch(() => Promise.reject(new Error(`${name} has no ${wanted}, as a match's folder has`)));
  const [settings, results] = await Promise.all(
    ["match.json", "games.jsonl"].map(async (each) => (await fileOf(each)).text()),
  );
  await open({ kind: "match", name, body: new Blob([JSON.stringify({ settings, results })]), fileOf });
}

/**
 * Each in turn, and one that fails keeps no other back. If a match's own files are among them, they are that match.
 * @param {File[]} files
 * @param {boolean} isFolder
 */
async function openFiles(files, isFolder) {
  if (isFolder || files.some((file) => file.name === "match.json")) {
    const own = files.filter((file) => file.webkitRelativePath.split("/").length <= 2);
    const name = files[0]?.webkitRelativePath.split("/")[0] || "The folder";
    return openMatch(
      name,
      async (wanted) => own.find((file) => file.name === wanted) ?? Promise.reject(new Error(wanted)),
    );
  }
  /** @type {string[]} */
  const faults = [];
  for (const file of files) await openFile(file).catch((error) => faults.push(error.message));
  if (faults.length > 0) throw new Error(faults.slice(0, 5).join("\n"));
}

/** @param {DataTransfer} data */
function openTransfer(data) {
  const entry = data.items[0]?.webkitGetAsEntry();
  if (entry?.isDirectory) {
    const folder = /** @type {FileSystemDirectoryEntry} */ (entry);
    return openMatch(
      folder.name,
      (name) =>
        new Promise((resolve, reject) => {
          folder.getFile(name, {}, (found) => /** @type {FileSystemFileEntry} */ (found).file(resolve, reject), reject);
        }),
    );
  }
  return data.files.length > 0 ? openFiles([...data.files], false) : openText(data.getData("text/plain"));
}

/**
 * Text that goes into a field is not a record.
 * @param {Event} event
 * @param {DataTransfer | null} data
 */
function take(event, data) {
  const isForField =
    event.target instanceof Element &&
    event.target.closest("input:not([type=checkbox]), textarea") &&
    !data?.files.length;
  if (!data || isForField || !view.id) return;
  event.preventDefault();
  reporting(openTransfer(data));
}

export function startSources() {
  const hadGame = location.search !== "";
  watch(["menu"], () => {
    const { given } = view.menu;
    if (!given || listed) return;
    remember({ kind: "given", name: given });
    if (!hadGame) part("given").click();
  });
  onClick("open", () => openDialog("open-dialog"));
  onClick("given", () => listed && reporting(open(listed)));
  onClick("open-text", () => reporting(openText(find("pasted", HTMLTextAreaElement).value)));
  for (const [opener, id] of Object.entries({ "choose-files": "files", "choose-match": "folder" })) {
    const input = find(id, HTMLInputElement);
    onClick(opener, () => input.click());
    input.addEventListener("change", () => {
      reporting(openFiles([...(input.files ?? [])], id === "folder"));
      input.value = "";
    });
  }
  addEventListener("paste", (event) => take(event, event.clipboardData));
  addEventListener("drop", (event) => take(event, event.dataTransfer));
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (name === "dragover") event.preventDefault();
      document.body.classList.toggle("is-dropping", name === "dragover");
    });
  }
}
