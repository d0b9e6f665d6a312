// The list of tests, and one test's details.

import { searcher, to } from "report/address";
import { kills, report, statusOf, testCalled } from "report/data";
import { counted, h, number } from "report/dom";
import { assertionLink, faultLine, place, testLink } from "report/links";
import { facts, filter, listing, passes, section } from "report/parts";
import { ASSERTION_STATUSES, badge } from "report/status";

const { ranking, tests } = report;
const covering = new Set(ranking?.covering_set);

/** A fault with a first kill or an undecided test may have more killers than are known. */
const AT_LEAST = report.faults.some((fault) => fault.killers_complete === false) ? "≥ " : "";

export function testsView() {
  const [matches, kind, remark] = [searcher(), passes("kind"), passes("remark")];
  const shown = [...tests.keys()].filter((index) => {
    const test = tests[index];
    return (
      kind(test.kind) &&
      remark(...test.remarks) &&
      matches(test.label, test.name, test.binary, `${test.file}:${test.line}`, test.doc)
    );
  });
  const view = listing(
    [
      filter(
        "Kind",
        "kind",
        tests.map((test) => test.kind),
      ),
      filter(
        "Finding",
        "remark",
        tests.flatMap((test) => test.remarks),
      ),
    ],
    [
      {
        title: "Test",
        style: "wide",
        show: (index) => [
          testLink(index),
          " ",
          ...remarks(index),
          h("div", { class: "sub" }, `${tests[index].binary} · ${tests[index].kind}`),
        ],
        order: (index) => tests[index].label,
      },
      {
        title: "Kills",
        style: "number",
        show: (index) => AT_LEAST + kills[index].length,
        order: (index) => kills[index].length,
      },
      {
        title: "Sole kills",
        style: "number",
        show: (index) => ranking?.tests[index].sole_kills.length ?? "–",
        order: (index) => ranking?.tests[index].sole_kills.length ?? -1,
      },
      {
        title: "Covering set",
        show: (index) => (ranking ? covering.has(index) && "✓ keep" : "–"),
        order: (index) => Number(!covering.has(index)),
      },
      { title: "Time", style: "number", show: time, order: (index) => tests[index].seconds },
    ],
    shown,
    (index) => `test:${tests[index].label}`,
  );
  const leftOut = section("Tests that did not run", report.tests_left_out, (test) => [
    test.name,
    h("div", { class: "sub" }, test.reason),
  ]);
  return h("div", {}, coveringNote(), view, leftOut);
}

/** A column of zeros must not read as a list of tests to delete. */
function coveringNote() {
  if (!ranking || covering.size === 0) return null;
  const hasSoleKill = (/** @type {number} */ test) => ranking.tests[test].sole_kills.length > 0;
  const shared = report.faults.filter(
    ({ killers }) => killers?.length && !killers.some(({ test }) => hasSoleKill(test)),
  );
  return h(
    "p",
    { class: "note plain", id: "covering" },
    `A covering set of ${number(covering.size)} of the ${counted(tests.length, "test")} keeps every kill of this run. `,
    shared.length > 0 &&
      `The tests with no sole kill cannot all go: only they catch ${counted(shared.length, "fault")}. `,
    "A test may also guard against bugs that no fault stands for.",
  );
}

/** @param {number} index */
function remarks(index) {
  return tests[index].remarks.map((remark) => h("span", { class: "badge warn" }, remark));
}

/** @param {number} index */
function time(index) {
  const { seconds } = tests[index];
  return seconds < 1 ? `${(seconds * 1000).toFixed(1)} ms` : `${seconds.toFixed(2)} s`;
}

/** @param {string} key */
export function testDetail(key) {
  const index = testCalled(key);
  const test = tests[index];
  if (!test) return null;
  const worth = ranking?.tests[index];
  const stronger = worth?.subsumed_by ?? null;
  const equal = ranking?.equal.find((group) => group.includes(index)) ?? [];
  return {
    status: h("span", {}, h("span", { class: "badge plain" }, test.kind), " ", remarks(index)),
    title: test.label,
    body: [
      test.doc && h("p", { class: "note plain" }, test.doc),
      facts([
        ["Place", test.file && place(test.file, test.line, `test:${key}`)],
        ["Binary", test.binary],
        ["Time", time(index)],
        ["Kills", h("a", { href: to("faults", { test: key }) }, AT_LEAST + kills[index].length)],
        ["Sole kills", worth?.sole_kills.length],
        ["Covering set", ranking && (covering.has(index) ? "It is in it." : "It is not in it.")],
        ["Subsumed by", stronger !== null && testLink(stronger)],
      ]),
      section("Faults that only it kills", worth?.sole_kills ?? null, (fault) =>
        faultLine(report.faults[fault]),
      ),
      section(
        "Tests with the same kills",
        equal.filter((other) => other !== index),
        testLink,
      ),
      section("Assertions", test.assertions, (check) => [
        badge(ASSERTION_STATUSES, statusOf(report.assertions[check])),
        " ",
        assertionLink(check),
      ]),
      section("Faults that it kills", kills[index], faultLine),
    ],
  };
}
