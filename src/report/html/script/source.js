// A file's text, with its faults and assertions marked in place.

import { parameter, searcher, to } from "report/address";
import {
  assertionKeys,
  faultsByFile,
  filesByPath,
  isSurvivor,
  report,
  statusOf,
  verdictOf,
} from "report/data";
import { counted, groupBy, h } from "report/dom";
import { selected, verdictFilter } from "report/faults";
import { highlight } from "report/highlight";
import { faultLine, opener } from "report/links";
import { list, paged } from "report/parts";
import { ASSERTION_STATUSES, VERDICTS, badge, rank } from "report/status";

/** @import { Branch, Fault, SourceFile } from "report/data" */

const LINES_A_PAGE = 2000;

/** @param {SourceFile} file */
const survivorsOf = ({ path }) => faultsByFile.get(path)?.filter(isSurvivor) ?? [];

/** Those with the most survivors come first, and those with no text last. */
const files = report.files
  .map((file) => ({
    file,
    weight: survivorsOf(file).length + Number(faultsByFile.has(file.path)) - Number(!file.text),
  }))
  .sort((a, b) => b.weight - a.weight)
  .map(({ file }) => file);

export function sourceView() {
  const path = parameter("file");
  const file = path ? filesByPath.get(path) : files[0];
  const content = file
    ? fileView(file)
    : h("p", { class: "card empty" }, `This report has no such file. ${path}`);
  return h("div", { class: "source" }, fileList(file), content);
}

/** @param {SourceFile | undefined} current */
function fileList(current) {
  const matches = searcher();
  const found = new Set(
    report.faults
      .filter(({ name, id, file, line, column }) => matches(name, id, `${file}:${line}:${column}`))
      .map((fault) => fault.file),
  );
  const links = files
    .filter(({ path }) => matches(path) || found.has(path))
    .map((file) => {
      const survivors = survivorsOf(file).length;
      const href = to("source", {
        file: file.path,
        q: parameter("q"),
        verdict: parameter("verdict"),
      });
      const note =
        survivors > 0
          ? badge(VERDICTS, "survived", String(survivors))
          : file.status !== "mutated" && h("span", { class: "sub" }, file.status);
      return h("a", { href, "aria-current": file === current && "page" }, file.path, note);
    });
  return h(
    "nav",
    { class: "card files", "aria-label": "Files" },
    links.length > 0 ? links : h("p", { class: "empty" }, "No file matches."),
  );
}

/**
 * It leads on from the open fault, through this file and then through the others.
 * @param {SourceFile} file
 */
function nextSurvivor(file) {
  const first = files.indexOf(file);
  const all = [...files.slice(first), ...files.slice(0, first)].flatMap((file) =>
    survivorsOf(file).toSorted((a, b) => a.line - b.line),
  );
  if (all.length === 0) return null;
  const button = h("button", { type: "button", id: "next-survivor" }, "Next survivor");
  button.addEventListener("click", () => {
    const at = all.findIndex(({ id }) => `fault:${id}` === parameter("open"));
    const { file, line, id } = all[(at + 1) % all.length];
    location.assign(to("source", { file, line, open: `fault:${id}` }));
  });
  return button;
}

/** @param {SourceFile} file */
function fileView(file) {
  const all = faultsByFile.get(file.path) ?? [];
  const faults = selected(all);
  const about = h(
    "span",
    { class: "muted" },
    all.length > 0 ? counted(faults.length, "fault") : file.status,
    file.reason && `: ${file.reason}`,
  );
  const bar = h(
    "div",
    { class: "row" },
    h("b", { class: "mono" }, file.path),
    about,
    nextSurvivor(file),
    all.length > 0 && h("div", { class: "end" }, verdictFilter(all)),
  );
  if (file.text === null) {
    const missing = h("p", { class: "muted" }, "The text of this file is not in the report.");
    return h(
      "div",
      { class: "stack" },
      bar,
      h("div", { class: "card" }, missing, list(faults, faultLine)),
    );
  }
  const text = file.text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .replace(/\n$/, "");
  const colours = file.path.endsWith(".rs") ? highlight(text) : [];
  let next = 0;
  const lines = text.split("\n").map((content, index) => {
    const start = next;
    next += content.length + 1;
    return { content, start, number: index + 1 };
  });
  const open = all.find(({ id }) => `fault:${id}` === parameter("open"));
  const chosen = Number(parameter("line"));
  const { shown, pager } = paged(
    lines,
    "page",
    LINES_A_PAGE,
    "lines",
    Math.ceil((chosen || open?.line || 1) / LINES_A_PAGE),
  );
  bar.append(pager);
  // A fault past the end belongs to an older text. It goes on the last line rather than nowhere.
  const faultsAt = groupBy(faults, (fault) => Math.min(fault.line, lines.length));
  const checks = [...report.assertions.keys()].filter(
    (index) => report.assertions[index].file === file.path,
  );
  const checksAt = groupBy(checks, (index) => report.assertions[index].line);
  const branches = report.branches.weak.filter((branch) => branch.file === file.path);
  const branchesAt = groupBy(branches, (branch) => branch.line);
  const rows = shown.map(({ content, start, number }) => {
    const own = faultsAt.get(number) ?? [];
    const pins = [
      ...own.map(faultPin),
      ...(checksAt.get(number) ?? []).map(assertionPin),
      ...(branchesAt.get(number) ?? []).flatMap(branchPins),
    ];
    return h(
      "div",
      {
        class: `line${own.some(isSurvivor) ? " missed" : ""}${number === chosen ? " chosen" : ""}`,
      },
      h("span", { class: "number mono" }, number),
      h("code", {}, marked(content, colours.slice(start, start + content.length), own), pins),
    );
  });
  return h("div", { class: "stack" }, bar, h("div", { class: "card flush code" }, rows));
}

/**
 * A line's text in runs of one colour, each underlined for the worst fault that covers it.
 * @param {string} content
 * @param {string[]} colours
 * @param {Fault[]} faults
 */
function marked(content, colours, faults) {
  /** @type {string[]} */
  const tones = new Array(content.length).fill("");
  // Columns count characters, and strings count UTF-16 units.
  const offset = (/** @type {number} */ column) =>
    [...content].slice(0, column - 1).join("").length;
  for (const fault of faults.toSorted(
    (a, b) => rank(VERDICTS, verdictOf(b)) - rank(VERDICTS, verdictOf(a)),
  )) {
    const end = fault.end_line === fault.line ? offset(fault.end_column) : content.length;
    tones.fill(VERDICTS[verdictOf(fault)][1], offset(fault.column), end);
  }
  const runs = [];
  for (let start = 0, end = 1; end <= content.length; end++) {
    if (end < content.length && tones[end] === tones[start] && colours[end] === colours[start])
      continue;
    const text = content.slice(start, end);
    const run = colours[start] ? h("span", { class: colours[start] }, text) : text;
    runs.push(tones[start] ? h("mark", { class: tones[start] }, run) : run);
    start = end;
  }
  return runs;
}

/** @param {Fault} fault */
function faultPin(fault) {
  const [sign, tone] = VERDICTS[verdictOf(fault)];
  return pin(opener("fault", fault.id, sign), tone, `${verdictOf(fault)}: ${fault.name}`);
}

/** @param {Branch} branch */
function branchPins({ kind, has_no_fault, is_not_entered }) {
  const remarks = [has_no_fault && "no fault", is_not_entered && "not entered"];
  return remarks
    .filter((remark) => remark !== false)
    .map((remark) => pin(h("span", {}, remark), "warn", `${kind}: ${remark}`));
}

/** @param {number} index */
function assertionPin(index) {
  const status = statusOf(report.assertions[index]);
  return pin(
    opener("assertion", assertionKeys[index], status),
    ASSERTION_STATUSES[status][1],
    `assertion: ${status}`,
  );
}

/**
 * @param {HTMLElement} link
 * @param {string} tone
 * @param {string} label
 */
function pin(link, tone, label) {
  link.className = `badge pin ${tone}`;
  link.title = label;
  link.setAttribute("aria-label", label);
  return link;
}
