// Links that open an item's details, or its place in the source.

import { here, to } from "report/address";
import { assertionKeys, filesByPath, report, verdictOf } from "report/data";
import { h } from "report/dom";
import { VERDICTS, badge } from "report/status";

/** @import { Fault } from "report/data" */
/** @import { Child } from "report/dom" */

/**
 * @param {"fault" | "test" | "assertion" | "rule"} kind
 * @param {string} key
 * @param {Child} label
 */
export function opener(kind, key, label) {
  const item = `${kind}:${key}`;
  return h("a", { href: here({ open: item }), "data-item": item }, label);
}

/** @param {Fault} fault */
export function faultLink(fault) {
  return opener("fault", fault.id, fault.name);
}

/** @param {number} index */
export function testLink(index) {
  return opener("test", report.tests[index].label, report.tests[index].label);
}

/** @param {number} index */
export function assertionLink(index) {
  return opener("assertion", assertionKeys[index], h("code", {}, report.assertions[index].text));
}

/**
 * A fault's name with its verdict and place.
 * @param {Fault} fault
 */
export function faultLine(fault) {
  const verdict = badge(VERDICTS, verdictOf(fault));
  return [
    verdict,
    " ",
    faultLink(fault),
    h("div", { class: "sub" }, `${fault.file}:${fault.line}`),
  ];
}

/**
 * It is a link if the report holds the file's text.
 * @param {string} file
 * @param {number | null} line
 * @param {string | null} open
 */
export function place(file, line, open = null) {
  const label = line ? `${file}:${line}` : file;
  if (!filesByPath.get(file)?.text) return h("span", { class: "mono" }, label);
  return h("a", { class: "mono", href: to("source", { file, line, open }) }, label);
}
