// The first screen: the scores, the gate, and where to look next.

import { to } from "report/address";
import { isSurvivor, report, verdictOf } from "report/data";
import { counted, groupBy, h, number, percent } from "report/dom";
import { worstFirst } from "report/faults";
import { faultLine, faultLink, place } from "report/links";
import { facts, list, table } from "report/parts";
import { VERDICTS, badge } from "report/status";

/** @import { Branch, GateDetail, GateLine, Scores } from "report/data" */
/** @import { Statuses } from "report/status" */

const SURVIVORS_SHOWN = 5;

/** @type {Statuses} */
const GATE = {
  holds: ["✓", "good", "Every check that binds passes."],
  fails: ["✕", "bad", "A check that binds fails."],
  refused: ["!", "bad", "The gate cannot judge this evidence."],
  passed: ["✓", "good", "The check passes."],
  failed: ["✕", "bad", "The check fails."],
  "not-yet-binding": ["◌", "warn", "It reports outside the exit code for now."],
  "not-judged": ["–", "plain", "The run left out what the check needs."],
};

export function summaryView() {
  const { verdict, lines } = report.gate;
  return h(
    "div",
    { class: "summary stack" },
    h(
      "div",
      { class: "row" },
      h("h1", {}, report.title),
      badge(
        GATE,
        verdict,
        verdict === "refused" ? "the gate refuses this evidence" : `the gate ${verdict}`,
      ),
    ),
    report.notices.length > 0 &&
      h(
        "div",
        {},
        report.notices.map((notice) => h("p", { class: "note warn" }, notice)),
      ),
    figures(),
    verdicts(),
    h(
      "div",
      { class: "pair" },
      lines.length > 0 && card("Gate", list(lines, gateLine)),
      survivors(),
    ),
    uncheckedFunctions(),
    branches("with no viable fault", (branch) => branch.has_no_fault),
    branches("that no test enters", (branch) => branch.is_not_entered),
    scoreTable("Family", report.by_family, (family) => to("faults", { family })),
    scoreTable("File", report.by_file, (file) => to("source", { file })),
    card("This run", facts(report.run)),
  );
}

/**
 * @param {string} title
 * @param {...HTMLElement} content
 */
function card(title, ...content) {
  return h("section", { class: "card" }, h("h2", {}, title), content);
}

function figures() {
  const { total, assertions, rules } = report;
  /** @type {(title: string, value: string, basis: string, href: string) => HTMLElement} */
  const figure = (title, value, basis, href) =>
    h(
      "a",
      { class: "card", href },
      h("span", { class: "muted" }, title),
      h("strong", {}, value),
      h("span", { class: "sub" }, basis),
    );
  /** @type {(items: { status: string | null }[], status: string | null) => number} */
  const count = (items, status) => items.filter((item) => item.status === status).length;
  const known = assertions.length - count(assertions, null);
  // Most of the others only set a test up.
  const checks = assertions.filter(({ kind }) => kind !== "unwrap" && kind !== "try");
  const named = rules.filter((rule) => rule.mentions.length > 0).length;
  const accepted = report.faults.filter((fault) => fault.accepted).length;
  const checked =
    total.assertion_score === null
      ? "not known from this run"
      : `${number(total.checked)} caught by a test's own check`;
  return h(
    "div",
    { class: "figures" },
    figure(
      "Score",
      percent(total.score),
      `${number(total.caught)} of ${counted(total.viable, "viable fault")} caught`,
      "#faults",
    ),
    figure("Assertion score", percent(total.assertion_score), checked, "#matrix"),
    figure(
      "Survivors",
      number(total.survivors),
      `${number(accepted)} accepted`,
      to("faults", { verdict: "survivors" }),
    ),
    known > 0 &&
      figure(
        "Inert assertions",
        number(count(checks, "inert")),
        `of ${number(known)}; ${number(count(assertions, "never-ran"))} never ran`,
        "#assertions",
      ),
    rules.length > 0 &&
      figure(
        "Rules enforced",
        `${number(count(rules, "enforced"))} / ${number(rules.length)}`,
        `${number(named)} of ${number(rules.length)} named`,
        "#rules",
      ),
  );
}

function verdicts() {
  const groups = groupBy(report.faults, verdictOf);
  const counts = Object.keys(VERDICTS)
    .map((verdict) => ({ verdict, count: groups.get(verdict)?.length ?? 0 }))
    .filter(({ count }) => count > 0);
  const bar = counts.map(({ verdict, count }) =>
    h("span", {
      class: VERDICTS[verdict][1],
      style: `flex: ${count}`,
      title: `${count} ${verdict}`,
    }),
  );
  const legend = counts.map(({ verdict, count }) =>
    h(
      "a",
      { href: to("faults", { verdict }) },
      badge(VERDICTS, verdict, `${number(count)} ${verdict}`),
    ),
  );
  return card(
    counted(report.faults.length, "fault"),
    h("div", { class: "verdicts", "aria-hidden": "true" }, bar),
    h("div", { class: "row" }, legend),
  );
}

/** @param {GateLine} line */
function gateLine({ name, status, outcome, summary, details }) {
  const entry = (/** @type {GateDetail} */ { text, at, fault }) =>
    fault === null
      ? [text, " ", at && place(...at)]
      : [text, h("div", { class: "sub" }, faultLink(report.faults[fault]))];
  const more = h("details", {}, h("summary", { class: "sub" }, counted(details.length, "detail")));
  more.addEventListener("toggle", () => more.append(list(details, entry)), { once: true });
  return [
    h(
      "div",
      { class: "row" },
      h("b", {}, name),
      h("span", { class: "end" }, badge(GATE, status, outcome)),
    ),
    h("div", { class: "muted" }, summary),
    name.includes("score") &&
      h(
        "div",
        { class: "sub" },
        "A floor is for generated faults. The scores above also count named ones, and accepted equivalents.",
      ),
    details.length > 0 && more,
  ];
}

function uncheckedFunctions() {
  if (!report.unchecked_functions?.length) return null;
  const about = h(
    "p",
    { class: "muted" },
    "Tests run these, and their whole body can be replaced with nothing failing.",
  );
  const functions = list(report.unchecked_functions, ({ file, function: name }) => [
    h("a", { class: "mono", href: to("faults", { file, function: name }) }, name),
    h("span", { class: "sub" }, ` ${file}`),
  ]);
  return card("Functions that nothing checks", about, functions);
}

/**
 * @param {string} what
 * @param {(branch: Branch) => boolean} holds
 */
function branches(what, holds) {
  const found = report.branches.weak.filter(holds);
  if (found.length === 0) return null;
  const title = `${number(found.length)} of ${number(report.branches.count)}`;
  const more = h("details", {}, h("summary", {}, title));
  const entry = (/** @type {Branch} */ branch) => [
    place(branch.file, branch.line),
    h("span", { class: "sub" }, ` ${branch.kind}`, branch.function && `, ${branch.function}`),
  ];
  more.addEventListener("toggle", () => more.append(list(found, entry)), { once: true });
  return card(`Branches ${what}`, more);
}

function survivors() {
  const all = worstFirst(report.faults.filter(isSurvivor));
  if (all.length === 0) return null;
  const link = h(
    "a",
    { href: to("faults", { verdict: "survivors" }) },
    `See ${counted(all.length, "survivor")}`,
  );
  return card("Survivors", list(all.slice(0, SURVIVORS_SHOWN), faultLine), h("p", {}, link));
}

/**
 * @param {string} title
 * @param {Scores[]} rows
 * @param {(name: string) => string} addressOf
 */
function scoreTable(title, rows, addressOf) {
  if (rows.length === 0) return null;
  const meter = (/** @type {number | null} */ value) => [
    percent(value),
    h("span", { class: "meter" }, h("span", { style: `width: ${value ?? 0}%` })),
  ];
  const scores = table(
    [
      { title, style: "wide", show: (row) => h("a", { href: addressOf(row.name) }, row.name) },
      { title: "Viable", style: "number", show: (row) => number(row.viable) },
      { title: "Survivors", style: "number", show: (row) => number(row.survivors) },
      { title: "Score", style: "number", show: (row) => meter(row.score) },
      { title: "Assertion score", style: "number", show: (row) => meter(row.assertion_score) },
    ],
    rows.toSorted((a, b) => b.survivors - a.survivors),
  );
  return h("section", { class: "card flush" }, h("h2", {}, `By ${title.toLowerCase()}`), scores);
}
