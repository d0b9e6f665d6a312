// The kill matrix as a heat map: faults, alone or in groups, by tests.

import { here, parameter, searcher, to } from "report/address";
import { report, testCalled, verdictOf } from "report/data";
import { counted, groupBy, h } from "report/dom";
import { faultFilters, killerEntry, patch, selected } from "report/faults";
import { faultLine, opener, testLink } from "report/links";
import { menu, nothingMatches, paged } from "report/parts";
import { CAUSES, VERDICTS, badge, rank } from "report/status";

/** @import { Fault } from "report/data" */
/** @typedef {{ sign: string, style: string, words: string }} Look */
/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} place It is shown where rows have one name.
 * @property {HTMLElement[]} header
 * @property {(test: number) => Look} look
 * @property {(test: number) => string | null} item What the address calls a cell that can be opened.
 * @property {(test: number) => string} address
 */

const ROWS_A_PAGE = 60;
const COLUMNS_A_PAGE = 60;
const HEAD_CHARACTERS = 28;

/** @type {Record<string, Look>} */
const QUIET = {
  reached: { sign: "·", style: "reached", words: "reached, not killed" },
  passes: { sign: "–", style: "", words: "passes; reach is not known" },
  unreached: { sign: "", style: "", words: "not reached" },
  unstable: { sign: "≈", style: "reached", words: "unstable" },
  unknown: { sign: "?", style: "", words: "not known" },
};

export function matrixView() {
  // A search narrows the rows. If it finds none, it narrows the tests.
  const matches = searcher();
  const isFound = (/** @type {number} */ test) => matches(report.tests[test].label);
  const seeksTests =
    selected(report.faults).length === 0 && report.tests.some((_, at) => isFound(at));
  const faults = selected(report.faults, seeksTests ? () => true : matches).filter(
    (fault) => fault.killers && (!seeksTests || fault.reached_by?.some(isFound) !== false),
  );
  const by = parameter("rows");
  const keyOf = (/** @type {Fault} */ fault) =>
    by === "fault" ? fault.id : by === "file" ? fault.file : `${fault.file}\n${fault.function}`;
  const groups = paged([...groupBy(faults, keyOf).values()], "page", ROWS_A_PAGE, "rows");
  const columns = columnsOf(groups.shown.flat()).filter((test) => !seeksTests || isFound(test));
  const tests = paged(columns, "columns", COLUMNS_A_PAGE, "tests");
  const rows = groups.shown.map((group) =>
    by === "fault" ? faultRow(group[0]) : groupRow(group, by === "file"),
  );
  const readout = h(
    "p",
    { class: "readout muted", id: "readout", "aria-live": "polite" },
    "Point at a cell, or move with the arrow keys. Tests that reach none of these rows are left out.",
  );
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      menu("Rows", "rows", [
        ["", "functions"],
        ["file", "files"],
        ["fault", "faults"],
      ]),
      faultFilters(),
      groups.pager,
    ),
    h("div", { class: "row" }, legend(by === "fault"), tests.pager),
    readout,
    h(
      "div",
      { class: "card flush scrolling" },
      rows.length > 0 ? grid(rows, tests.shown, readout) : nothingMatches(),
    ),
  );
}

/**
 * The tests that may reach some faults, with those that kill the most first.
 * @param {Fault[]} faults
 */
function columnsOf(faults) {
  const killed = killCounts(faults);
  const reaching = faults.every((fault) => fault.reached_by)
    ? faults.flatMap((fault) => fault.reached_by ?? [])
    : report.tests.keys();
  return [...new Set([...reaching, ...killed.keys()])].sort(
    (a, b) => (killed.get(b) ?? 0) - (killed.get(a) ?? 0) || a - b,
  );
}

/** @param {Fault[]} faults */
function killCounts(faults) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { test } of faults.flatMap((fault) => fault.killers ?? []))
    counts.set(test, (counts.get(test) ?? 0) + 1);
  return counts;
}

/**
 * How to show a test that is not among a fault's killers.
 * @param {Fault} fault
 * @param {number} test
 */
function quietLook(fault, test) {
  if (fault.unstable?.includes(test)) return QUIET.unstable;
  if (fault.undecided?.includes(test)) return QUIET.unknown;
  if (fault.reached_by && !fault.reached_by.includes(test)) return QUIET.unreached;
  if (!fault.undecided) return QUIET.unknown;
  return fault.reached_by ? QUIET.reached : QUIET.passes;
}

/**
 * @param {Fault} fault
 * @returns {Row}
 */
function faultRow(fault) {
  const causes = new Map(fault.killers?.map((killer) => [killer.test, killer.cause]));
  const item = (/** @type {number} */ test) => `cell:${fault.id}:${report.tests[test].label}`;
  return {
    name: fault.name,
    place: `${fault.file}:${fault.line}:${fault.column}`,
    header: [opener("fault", fault.id, fault.name), badge(VERDICTS, verdictOf(fault))],
    look: (test) => {
      const cause = causes.get(test);
      return cause ? causeLook(cause) : quietLook(fault, test);
    },
    item,
    address: (test) => here({ open: item(test) }),
  };
}

/** @param {string} key A fault's id and a test's label. */
export function cellDetail(key) {
  const [id, ...label] = key.split(":");
  const fault = report.faults.find((candidate) => candidate.id === id);
  const test = testCalled(label.join(":"));
  if (!fault?.killers || test < 0) return null;
  const killer = fault.killers.find((candidate) => candidate.test === test);
  const outcome = killer
    ? killerEntry(killer)
    : [testLink(test), `: ${quietLook(fault, test).words}`];
  return {
    status: h("span", { class: "badge plain" }, "one test against one fault"),
    title: report.tests[test].label,
    body: [
      h("ul", { class: "items" }, h("li", {}, outcome), h("li", {}, faultLine(fault))),
      patch(fault.patch),
    ],
  };
}

/** @param {string} cause */
function causeLook(cause) {
  return {
    sign: CAUSES[cause][0],
    style: cause === "assertion" ? "heat-4" : "heat-2",
    words: cause,
  };
}

/**
 * @param {Fault[]} faults
 * @param {boolean} isFile
 * @returns {Row}
 */
function groupRow(faults, isFile) {
  const { file, function: holder } = faults[0];
  const name = (!isFile && holder) || file;
  const filters = {
    q: parameter("q"),
    verdict: parameter("verdict"),
    family: parameter("family"),
    file,
    function: isFile ? null : holder,
  };
  const killed = killCounts(faults);
  const scored = faults.filter((fault) => !fault.claims?.equivalent);
  const caught = scored.filter((fault) => fault.killers?.length).length;
  const [worst] = scored.map(verdictOf).sort((a, b) => rank(VERDICTS, a) - rank(VERDICTS, b));
  const total = worst
    ? badge(VERDICTS, caught < scored.length ? worst : "killed", `${caught}/${scored.length}`)
    : badge(VERDICTS, "equivalent");
  total.title = [...groupBy(faults, verdictOf)]
    .map(([verdict, own]) => `${own.length} ${verdict}`)
    .join(", ");
  return {
    name,
    place: file,
    header: [
      h("a", { href: to("matrix", { ...filters, rows: isFile ? null : "fault" }) }, name),
      total,
    ],
    item: () => null,
    look: (test) => {
      const count = killed.get(test);
      if (count)
        return {
          sign: String(count),
          style: `heat-${Math.ceil((4 * count) / faults.length)}`,
          words: `kills ${count} of ${counted(faults.length, "fault")}`,
        };
      const looks = new Set(faults.map((fault) => quietLook(fault, test)));
      return (
        [QUIET.unknown, QUIET.unstable, QUIET.reached, QUIET.passes].find((look) =>
          looks.has(look),
        ) ?? QUIET.unreached
      );
    },
    address: (test) =>
      to("faults", { ...filters, test: killed.has(test) ? report.tests[test].label : null }),
  };
}

/**
 * A long name keeps its end, which is what tells it from its neighbours.
 * @param {number} test
 */
function columnHead(test) {
  const { label } = report.tests[test];
  const characters = [...label];
  const shown =
    characters.length > HEAD_CHARACTERS
      ? `…${characters.slice(1 - HEAD_CHARACTERS).join("")}`
      : label;
  return h(
    "th",
    { scope: "col", title: label },
    h("a", { href: here({ open: `test:${label}` }), "aria-label": label }, shown),
  );
}

/** @param {boolean} showsCauses */
function legend(showsCauses) {
  const heats = [1, 2, 3, 4].map((heat) => ({
    sign: "n",
    style: `heat-${heat}`,
    words: heat === 4 ? "kills n faults; the shade is their share of the row" : "",
  }));
  const looks = [
    ...(showsCauses ? Object.keys(CAUSES).map(causeLook) : heats),
    ...Object.values(QUIET),
  ];
  return looks.map(({ sign, style, words }) =>
    h(
      "span",
      { class: "sub" },
      h("span", { class: `cell ${style}` }, sign || "\u00a0"),
      words && ` ${words}\u2002`,
    ),
  );
}

/**
 * @param {Row[]} rows
 * @param {number[]} tests
 * @param {HTMLElement} readout
 */
function grid(rows, tests, readout) {
  const cells = rows.map((row) =>
    tests.map((test) => {
      const { sign, style } = row.look(test);
      return h("td", { class: `cell ${style}`, tabindex: -1, "data-item": row.item(test) }, sign);
    }),
  );
  const heads = tests.map(columnHead);
  const namesakes = groupBy(rows, (row) => row.name);
  const body = rows.map(({ name, place, header: [link, total] }, y) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row", title: `${name} (${place})` },
        link,
        namesakes.get(name)?.length !== 1 && h("div", { class: "sub" }, place),
      ),
      h("td", { class: "total" }, total),
      cells[y],
    ),
  );
  const table = h(
    "table",
    { class: "matrix", role: "grid", "aria-label": "Kill matrix" },
    h("thead", {}, h("tr", {}, h("td", { class: "corner" }), h("td", {}), heads)),
    h("tbody", {}, body),
  );

  let cursor = cells[0][0];
  if (cursor) cursor.tabIndex = 0;
  /** @type {<Type extends keyof HTMLElementEventMap>(type: Type, act: (x: number, y: number, event: HTMLElementEventMap[Type]) => void) => void} */
  const onCell = (type, act) =>
    table.addEventListener(type, (event) => {
      const cell = event.target;
      if (!(cell instanceof HTMLTableCellElement) || !cell.classList.contains("cell")) return;
      const y = cells.findIndex((line) => line.includes(cell));
      act(cells[y].indexOf(cell), y, event);
    });
  /** @type {(x: number, y: number) => void} */
  const describe = (x, y) =>
    (readout.textContent = `${rows[y].name} × ${report.tests[tests[x]].label}: ${rows[y].look(tests[x]).words}`);
  onCell("mouseover", describe);
  onCell("focusin", (x, y) => {
    cursor.tabIndex = -1;
    cursor = cells[y][x];
    cursor.tabIndex = 0;
    describe(x, y);
  });
  onCell("click", (x, y) => location.assign(rows[y].address(tests[x])));
  onCell("keydown", (x, y, event) => {
    const target = {
      ArrowLeft: [x - 1, y],
      ArrowRight: [x + 1, y],
      ArrowUp: [x, y - 1],
      ArrowDown: [x, y + 1],
    }[event.key];
    if (event.key === "Enter") cells[y][x].click();
    if (!target) return;
    event.preventDefault();
    cells[target[1]]?.[target[0]]?.focus();
  });
  return table;
}
