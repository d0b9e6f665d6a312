// Tables, filters, pages and lists.

import { currentView, here, parameter, refiltered, to } from "report/address";
import { groupBy, h, number } from "report/dom";

/** @import { Child } from "report/dom" */
/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: Item) => Child | Child[]} show
 * @property {(item: Item) => number | string} [order]
 * @property {"wide" | "number"} [style]
 */

const PAGE_SIZE = 100;
const LIST_SIZE = 20;

/**
 * A whole view: filters above one page of a table that can be sorted.
 * @template Item
 * @param {Child[]} filters
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf What the address calls an item that is open.
 */
export function listing(filters, columns, items, keyOf) {
  const [rows, open] = [sorted(columns, items), parameter("open")];
  const { shown, pager } = paged(
    rows,
    "page",
    PAGE_SIZE,
    items.length === 1 ? "row" : "rows",
    Math.ceil((rows.findIndex((item) => keyOf(item) === open) + 1) / PAGE_SIZE),
  );
  const body = shown.length > 0 ? table(columns, shown, sortingHeader) : nothingMatches();
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "row" }, filters, pager),
    h("div", { class: "card flush" }, body),
  );
}

export function nothingMatches() {
  return h(
    "p",
    { class: "empty" },
    "Nothing matches. ",
    h("a", { href: to(currentView()) }, "Clear the search and the filters"),
  );
}

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 * @param {(column: Column<Item>) => HTMLElement} header
 */
export function table(
  columns,
  items,
  header = (column) => h("th", { class: column.style ?? null }, column.title),
) {
  const rows = items.map((item) =>
    h(
      "tr",
      {},
      columns.map((column) => h("td", { class: column.style ?? null }, column.show(item))),
    ),
  );
  return h(
    "table",
    { class: "list" },
    h("thead", {}, h("tr", {}, columns.map(header))),
    h("tbody", {}, rows),
  );
}

/**
 * @template Item
 * @param {Column<Item>} column
 */
function sortingHeader({ title, order, style }) {
  const up = parameter("sort") === title;
  const down = parameter("sort") === `-${title}`;
  const href = refiltered({ sort: up ? `-${title}` : title });
  const label = order
    ? h("a", { href, id: `sort-${title.replaceAll(" ", "-")}` }, title, up && " ↑", down && " ↓")
    : title;
  return h(
    "th",
    { class: style ?? null, "aria-sort": up ? "ascending" : down && "descending" },
    label,
  );
}

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 */
function sorted(columns, items) {
  const sort = parameter("sort");
  const order = columns.find((column) => column.title === sort.replace(/^-/, ""))?.order;
  if (!order) return items;
  const sign = sort.startsWith("-") ? -1 : 1;
  const keyed = items.map((item) => ({ item, key: order(item) }));
  keyed.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0));
  return keyed.map(({ item }) => item);
}

/**
 * The page of `items` that the address's `key` asks for.
 * @template Item
 * @param {Item[]} items
 * @param {string} key
 * @param {number} size
 * @param {string} label
 * @param {number} first The page to show if the address asks for none.
 */
export function paged(items, key, size, label, first = 1) {
  const last = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(last, Math.max(1, parseInt(parameter(key)) || first || 1));
  const start = (page - 1) * size;
  const shown = items.slice(start, start + size);
  /** @type {(target: number, way: string, sign: string) => HTMLElement} */
  const step = (target, way, sign) =>
    target < 1 || target > last
      ? h("span", { class: "button", "aria-hidden": "true" }, sign)
      : h(
          "a",
          {
            class: "button",
            id: `${way}-${key}`,
            href: here({ [key]: target, open: null }),
            "aria-label": `${way} ${key}`,
          },
          sign,
        );
  const range = last > 1 ? `${number(start + 1)}–${number(start + shown.length)} of ` : "";
  const count = h(
    "span",
    { class: "muted", id: `${key}-count`, "data-count": items.length },
    `${range}${number(items.length)} ${label}`,
  );
  const pager = h(
    "div",
    { class: "row end" },
    count,
    last > 1 && [step(page - 1, "previous", "‹"), step(page + 1, "next", "›")],
  );
  return { shown, pager };
}

/**
 * A menu that sets the address's `key`.
 * @param {string} label
 * @param {string} key
 * @param {[value: string, text: string][]} options
 */
export function menu(label, key, options) {
  const value = parameter(key);
  const known = options.some((option) => option[0] === value);
  const all = known ? options : [...options, [value, value]];
  const select = h(
    "select",
    { id: `filter-${key}` },
    all.map(([option, text]) => h("option", { value: option }, text)),
  );
  select.value = value;
  select.addEventListener("change", () => location.assign(refiltered({ [key]: select.value })));
  return h("label", { class: "filter" }, label, select);
}

/**
 * A menu of the values that occur, with their counts.
 * @param {string} label
 * @param {string} key
 * @param {string[]} values
 */
export function filter(label, key, values) {
  const groups = [...groupBy(values, (value) => value)].sort(([a], [b]) => (a < b ? -1 : 1));
  /** @type {[string, string][]} */
  const options = groups.map(([value, group]) => [value, `${value} (${number(group.length)})`]);
  return menu(label, key, [["", "all"], ...options]);
}

/**
 * A test of whether one of some values passes the filter `key`.
 * @param {string} key
 */
export function passes(key) {
  const wanted = parameter(key);
  return (/** @type {string[]} */ ...values) => !wanted || values.includes(wanted);
}

/** @param {[string, Child | Child[]][]} pairs Those with no value are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value || value === 0,
  );
  return h(
    "dl",
    { class: "facts" },
    known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/**
 * A list whose tail is built only when asked for.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Child | Child[]} show
 */
export function list(items, show, size = LIST_SIZE) {
  const entry = (/** @type {Item} */ item) => h("li", {}, show(item));
  const element = h("ul", { class: "items" }, items.slice(0, size).map(entry));
  if (items.length > size) {
    const more = h("button", { type: "button" }, `Show ${number(items.length - size)} more`);
    const holder = element.appendChild(h("li", {}, more));
    more.addEventListener("click", () => {
      holder.remove();
      for (const item of items.slice(size)) element.append(entry(item));
      element.children[size].querySelector("a")?.focus();
    });
  }
  return element;
}

/**
 * A list under a heading, or nothing if it is empty.
 * @template Item
 * @param {string} title
 * @param {Item[] | null} items
 * @param {(item: Item) => Child | Child[]} show
 */
export function section(title, items, show) {
  if (!items || items.length === 0) return null;
  return h("section", {}, h("h3", {}, `${title} (${number(items.length)})`), list(items, show));
}
