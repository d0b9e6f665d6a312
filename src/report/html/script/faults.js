// The list of faults, and one fault's details.

import { parameter, searcher } from "report/address";
import { isSurvivor, kills, report, testCalled, verdictOf } from "report/data";
import { h } from "report/dom";
import { assertionLink, faultLink, opener, place, testLink } from "report/links";
import { facts, filter, listing, menu, passes, section } from "report/parts";
import { CAUSES, VERDICTS, badge, meaning, rank } from "report/status";

/** @import { Fault, Killer } from "report/data" */

export function faultsView() {
  const test = parameter("test");
  const filters = [...faultFilters(), test && menu("Killed by", "test", [["", "any"]])];
  const faults = selected(test ? (kills[testCalled(test)] ?? []) : report.faults);
  return listing(
    filters,
    [
      {
        title: "Verdict",
        show: (fault) => [
          badge(VERDICTS, verdictOf(fault)),
          h(
            "div",
            { class: "sub" },
            fault.accepted ? "accepted" : isSurvivor(fault) && fault.noise && "likely noise",
          ),
        ],
        order: (fault) => rank(VERDICTS, verdictOf(fault)),
      },
      {
        title: "Fault",
        style: "wide",
        show: (fault) => [
          faultLink(fault),
          h("div", { class: "sub" }, `${fault.file}:${fault.line}:${fault.column}`),
        ],
        order: (fault) => `${fault.file}:${String(fault.line).padStart(9, "0")}`,
      },
      { title: "Family", show: (fault) => fault.family, order: (fault) => fault.family },
      {
        title: "Killers",
        style: "number",
        show: killerCount,
        order: (fault) => fault.killers?.length ?? -1,
      },
    ],
    worstFirst(faults),
    (fault) => `fault:${fault.id}`,
  );
}

/** @param {Fault} fault */
function killerCount({ killers, killers_complete }) {
  if (!killers) return "–";
  return killers_complete ? killers.length : `≥ ${killers.length}`;
}

/** @param {Fault} fault */
function verdictsOf(fault) {
  return isSurvivor(fault) ? [verdictOf(fault), "survivors"] : [verdictOf(fault)];
}

export function verdictFilter(faults = report.faults) {
  return filter("Verdict", "verdict", faults.flatMap(verdictsOf));
}

export function faultFilters() {
  return [
    verdictFilter(),
    filter(
      "Family",
      "family",
      report.faults.flatMap((fault) => [fault.family, ...fault.also_in]),
    ),
    filter(
      "File",
      "file",
      report.faults.map((fault) => fault.file),
    ),
    parameter("function") && menu("Function", "function", [["", "all"]]),
  ];
}

/**
 * Those that pass the search and the filters.
 * @param {Fault[]} faults
 */
export function selected(faults, matches = searcher()) {
  const [verdict, family, file, holder] = ["verdict", "family", "file", "function"].map(passes);
  return faults.filter(
    (fault) =>
      verdict(...verdictsOf(fault)) &&
      family(fault.family, ...fault.also_in) &&
      file(fault.file) &&
      holder(fault.function ?? "") &&
      matches(
        fault.id,
        fault.name,
        `${fault.file}:${fault.line}:${fault.column}`,
        fault.function,
        fault.family,
        ...fault.also_in,
        fault.claims?.campaign ?? null,
        verdictOf(fault),
      ),
  );
}

/**
 * Survivors that need work, then likely noise, then accepted ones, then the rest.
 * @param {Fault[]} faults
 */
export function worstFirst(faults) {
  const urgency = (/** @type {Fault} */ fault) =>
    isSurvivor(fault)
      ? fault.accepted
        ? -1
        : fault.noise
          ? -2
          : -3
      : rank(VERDICTS, verdictOf(fault));
  const keyed = faults.map((fault) => ({ fault, key: urgency(fault) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ fault }) => fault);
}

/** @param {string} id */
export function faultDetail(id) {
  const fault = report.faults.find((candidate) => candidate.id === id);
  if (!fault) return null;
  const failing = new Set([
    ...(fault.killers ?? []).map((killer) => killer.test),
    ...(fault.unstable ?? []),
    ...(fault.undecided ?? []),
  ]);
  const others = fault.reached_by?.filter((test) => !failing.has(test)) ?? null;
  return {
    status: badge(VERDICTS, verdictOf(fault)),
    title: fault.name,
    body: [
      meaning(VERDICTS, verdictOf(fault), fault.why),
      patch(fault.patch),
      facts([
        ["Place", place(fault.file, fault.line, `fault:${id}`)],
        ["Function", fault.function && h("code", {}, fault.function)],
        ["Under", fault.conditions.map((condition) => h("div", { class: "mono" }, condition))],
        ["Seen", fault.sighting && [testLink(fault.sighting.test), ` ${fault.sighting.text}`]],
        ["Macro", fault.in_macro_body && "It changes every expansion at once."],
        ["Reason", fault.reason],
        ["Equivalent", fault.claims?.equivalent],
        ["Accepted", fault.accepted],
        ["Likely noise", isSurvivor(fault) && fault.noise],
        ["Family", [fault.family, ...fault.also_in].join(", ")],
        ["Campaign", fault.claims?.campaign],
        ["Breaks", fault.claims?.breaks.flatMap((rule) => [opener("rule", rule, rule), " "])],
        ["Engine", fault.engine],
        ["Replay", fault.killers && h("code", {}, `cargo touchstone replay ${id}`)],
      ]),
      section(
        fault.undecided ? "Killers" : "Killers found before the run stopped",
        fault.killers,
        killerEntry,
      ),
      section("Suggestion", fault.suggestion && [fault.suggestion], (test) => [
        h("p", {}, `${test.is_new ? "A new test" : `For ${test.name}`} in ${test.file}:`),
        h("pre", { class: "patch" }, test.code),
        h("p", {}, "It pins what the code does today. Check that this is right."),
      ]),
      section("Unstable tests", fault.unstable, testLink),
      section("Undecided tests, which may be merely slow", fault.undecided, testLink),
      section(
        fault.undecided ? "Tests that reach it and pass" : "Other tests that reach it",
        others,
        testLink,
      ),
    ],
  };
}

/** @param {string} diff */
export function patch(diff) {
  const lines = diff
    .replace(/\n$/, "")
    .split(/\r?\n/)
    .map((line) => {
      const isHeader = /^(--- a\/|\+\+\+ b\/|@@|\\)/.test(line);
      const tone = isHeader
        ? "muted"
        : line.startsWith("+")
          ? "good"
          : line.startsWith("-") && "bad";
      return h("span", { class: tone }, line);
    });
  return h("pre", { class: "patch" }, lines);
}

/** @param {Killer} killer */
export function killerEntry({ test, cause, at, message, assertion, also_fails }) {
  const [, file, line] = at?.match(/^(.*):(\d+)$/s) ?? [];
  return [
    badge(CAUSES, cause),
    " ",
    testLink(test),
    h(
      "div",
      { class: "sub" },
      file ? place(file, Number(line)) : at,
      assertion !== null && [" · ", assertionLink(assertion)],
    ),
    message && h("pre", {}, message),
    ...(also_fails ?? []).map((index) =>
      h("div", { class: "sub" }, "would also fail: ", assertionLink(index)),
    ),
  ];
}
