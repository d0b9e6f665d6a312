// The list of assertions, and one assertion's details.

import { searcher } from "report/address";
import { assertionKeys, report, statusOf } from "report/data";
import { h } from "report/dom";
import { assertionLink, faultLine, place, testLink } from "report/links";
import { facts, filter, listing, passes, section } from "report/parts";
import { ASSERTION_STATUSES, badge, meaning, rank } from "report/status";

const { assertions } = report;

export function assertionsView() {
  if (assertions.length === 0)
    return h("p", { class: "card empty" }, "No assertions were found in the tests.");
  const [matches, status, kind, file] = [
    searcher(),
    passes("status"),
    passes("kind"),
    passes("file"),
  ];
  const shown = [...assertions.keys()].filter((index) => {
    const check = assertions[index];
    return (
      status(statusOf(check)) &&
      kind(check.kind) &&
      file(check.file) &&
      matches(check.text, `${check.file}:${check.line}`, check.function, statusOf(check))
    );
  });
  const urgency = (/** @type {number} */ index) =>
    rank(ASSERTION_STATUSES, statusOf(assertions[index]));
  return listing(
    [
      filter("Status", "status", assertions.map(statusOf)),
      filter(
        "Kind",
        "kind",
        assertions.map((check) => check.kind),
      ),
      filter(
        "File",
        "file",
        assertions.map((check) => check.file),
      ),
    ],
    [
      {
        title: "Status",
        show: (index) => badge(ASSERTION_STATUSES, statusOf(assertions[index])),
        order: urgency,
      },
      {
        title: "Assertion",
        style: "wide",
        show: (index) => [assertionLink(index), h("div", { class: "sub" }, whereabouts(index))],
        order: (index) => index,
      },
      {
        title: "Faults",
        style: "number",
        show: (index) => assertions[index].faults.length,
        order: (index) => assertions[index].faults.length,
      },
    ],
    shown.sort((a, b) => urgency(a) - urgency(b)),
    (index) => `assertion:${assertionKeys[index]}`,
  );
}

/** @param {number} index */
function whereabouts(index) {
  const { file, line, function: holder } = assertions[index];
  return holder ? `${file}:${line} · ${holder}` : `${file}:${line}`;
}

/** @param {string} key */
export function assertionDetail(key) {
  const index = assertionKeys.indexOf(key);
  const check = assertions[index];
  if (!check) return null;
  const runBy = [...report.tests.keys()].filter((test) =>
    report.tests[test].assertions?.includes(index),
  );
  return {
    status: badge(ASSERTION_STATUSES, statusOf(check)),
    title: check.text,
    body: [
      meaning(ASSERTION_STATUSES, statusOf(check)),
      facts([
        ["Place", place(check.file, check.line, `assertion:${key}`)],
        ["Function", check.function && h("code", {}, check.function)],
        ["Kind", check.kind],
      ]),
      section("Tests that run it", runBy, testLink),
      section(
        check.status === "masked" ? "Some faults that it would kill" : "Faults that it kills",
        check.faults,
        (fault) => faultLine(report.faults[fault]),
      ),
    ],
  };
}
