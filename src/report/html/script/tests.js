// The list of tests, and one test's details.

import { searcher, to } from "report/address";
import { kills, report, statusOf } from "report/data";
import { h } from "report/dom";
import { assertionLink, faultLine, place, testLink } from "report/links";
import { facts, filter, listing, passes, section } from "report/parts";
import { ASSERTION_STATUSES, badge } from "report/status";

const { tests } = report;

/** A fault with a first kill or an undecided test may have more killers than are known. */
const AT_LEAST = report.faults.some((fault) => fault.killers_complete === false) ? "≥ " : "";

export function testsView() {
  const [matches, kind, remark] = [searcher(), passes("kind"), passes("remark")];
  const shown = [...tests.keys()].filter((index) => {
    const test = tests[index];
    return (
      kind(test.kind) &&
      remark(...test.remarks) &&
      matches(test.label, test.name, test.binary, test.file, test.doc)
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
        show: (index) => tests[index].sole_kills ?? "–",
        order: (index) => tests[index].sole_kills ?? -1,
      },
      { title: "Time", style: "number", show: time, order: (index) => tests[index].seconds },
    ],
    shown,
  );
  const leftOut = section("Tests that did not run", report.tests_left_out, (test) => [
    test.name,
    h("div", { class: "sub" }, test.reason),
  ]);
  return h("div", {}, view, leftOut);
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
  const index = /^\d+$/.test(key) ? Number(key) : -1;
  const test = tests[index];
  if (!test) return null;
  return {
    status: h("span", {}, h("span", { class: "badge plain" }, test.kind), " ", remarks(index)),
    title: test.label,
    body: [
      test.doc && h("p", { class: "note plain" }, test.doc),
      facts([
        ["Place", test.file && place(test.file, test.line, `test:${index}`)],
        ["Binary", test.binary],
        ["Time", time(index)],
        ["Kills", h("a", { href: to("faults", { test: index }) }, AT_LEAST + kills[index].length)],
        ["Sole kills", test.sole_kills],
      ]),
      section("Assertions", test.assertions, (check) => [
        badge(ASSERTION_STATUSES, statusOf(report.assertions[check])),
        " ",
        assertionLink(check),
      ]),
      section("Faults that it kills", kills[index], faultLine),
    ],
  };
}
