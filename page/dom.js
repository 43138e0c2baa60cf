// Making and finding elements. Text only ever goes in as text.

/** @typedef {Record<string, string | number | boolean>} Attributes */
/** @typedef {Node | string} Child */

const TOAST_TIME = 5000;

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {string} id
 * @param {new () => E} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);
/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);

/**
 * @param {string} id
 * @param {() => void} action
 */
export function onClick(id, action) {
  part(id).addEventListener("click", () => action());
}

/**
 * A live region would repeat text that is set again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
}

/** @param {Record<string, unknown>} shown Whether each of these ids is shown. */
export function show(shown) {
  for (const [id, isShown] of Object.entries(shown)) part(id).hidden = !isShown;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function field(form, name) {
  return /** @type {HTMLInputElement & HTMLSelectElement} */ (form.elements.namedItem(name));
}

/**
 * Hides the fields of a form that do not apply, and takes them out of its validation.
 * @param {HTMLFormElement} form
 * @param {Record<string, unknown>} shown
 */
export function showFields(form, shown) {
  for (const [name, isShown] of Object.entries(shown)) {
    field(form, name).disabled = !isShown;
    field(form, name).closest("label")?.toggleAttribute("hidden", !isShown);
  }
}

/**
 * Keeps the choice if it is still offered.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options Each has a value and a label.
 */
export function offer(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

/**
 * A list of buttons that outlive each redrawing, so that a click or the focus is not lost under a running analysis.
 * @template Item
 * @param {HTMLElement} list
 * @param {(item: Item, row: HTMLButtonElement) => Child[]} contents
 * @param {Record<string, (item: Item) => void>} listeners By the name of their event.
 * @returns {(items: Item[]) => void}
 */
export function buttonList(list, contents, listeners) {
  /** @type {{ row: HTMLButtonElement, item: Item, drawn: string }[]} */
  const entries = [];
  return (items) => {
    entries.splice(items.length).forEach(({ row }) => row.remove());
    items.forEach((item, index) => {
      if (!entries[index]) {
        const row = list.appendChild(html("button", { type: "button" }));
        entries.push({ row, item, drawn: "" });
        for (const [event, listener] of Object.entries(listeners)) {
          row.addEventListener(event, () => entries[index] && listener(entries[index].item));
        }
      }
      const [entry, text] = [entries[index], JSON.stringify([item, document.body.dataset.board])];
      if (entry.drawn !== text) entry.row.replaceChildren(...contents(item, entry.row));
      Object.assign(entry, { item, drawn: text });
    });
  };
}

/**
 * @param {Element} table
 * @param {Child[]} heading
 * @param {{ cells: string[], isTotal?: boolean }[]} rows
 */
export function fillTable(table, heading, rows) {
  const head = html("thead", {}, html("tr", {}, ...heading.map((text) => html("th", { scope: "col" }, text))));
  const body = rows.map(({ cells: [first, ...rest], isTotal }) =>
    html(
      "tr",
      { class: isTotal ? "total" : "" },
      html("th", { scope: "row" }, first),
      ...rest.map((text) => html("td", {}, text)),
    ),
  );
  table.replaceChildren(...(rows.length > 0 ? [head, html("tbody", {}, ...body)] : []));
}

/**
 * Shows or hides a card. One that appears comes into view and takes the focus, since it asks for something.
 * @param {string} id
 * @param {unknown} isShown
 */
export function present(id, isShown) {
  const appears = isShown && part(id).hidden;
  show({ [id]: isShown });
  if (!appears) return;
  part(id).focus({ preventScroll: true });
  part(id).scrollIntoView({ block: "nearest" });
}

/** @param {string} id */
export function openDialog(id) {
  closeDialogs();
  find(id, HTMLDialogElement)
    .querySelectorAll(".problem, .notice")
    .forEach((old) => old.replaceChildren());
  find(id, HTMLDialogElement).showModal();
}

export function closeDialogs() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}

let toastTimer = 0;

/** @param {string} text An empty one takes the last away. */
export function toast(text) {
  (document.querySelector("dialog[open] .notice") ?? part("toast")).textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => part("toast").replaceChildren(), TOAST_TIME + 30 * text.length);
}

/**
 * In the dialog that is open, if any, since that covers the rest.
 * @param {string} cause
 */
export function complain(cause) {
  const text = cause.startsWith("papan") ? cause : cause.charAt(0).toUpperCase() + cause.slice(1);
  const problem = document.querySelector("dialog[open] .problem");
  if (problem) problem.textContent = text;
  else toast(text);
}
