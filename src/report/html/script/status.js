// Every status has a sign and a word as well as a colour.

import { h } from "report/dom";

/** @typedef {Record<string, [sign: string, tone: string, meaning: string]>} Statuses Worst first. */

/** @type {Statuses} */
export const VERDICTS = {
  survived: ["✕", "bad", "Every test passes with this fault."],
  unreached: ["○", "bad", "No test runs this code."],
  flaky: ["≈", "warn", "Only unstable tests stand against it, so it does not count as caught."],
  timeout: ["∞", "good", "Every killer hangs. It counts as caught."],
  killed: ["✓", "good", "A test passes without this fault and fails with it."],
  equivalent: ["=", "plain", "It is declared equivalent, so it counts in no score."],
  unviable: ["⊘", "plain", "It does not compile."],
  "not-compiled": ["◌", "plain", "The code is off under the current cfg."],
  excluded: ["–", "plain", "It was not run."],
};

/** @type {Statuses} */
export const CAUSES = {
  assertion: ["✓", "good", "A check of the test's own failed."],
  panic: ["!", "warn", "The code under test panicked."],
  crash: ["↯", "warn", "The process crashed."],
  hang: ["∞", "warn", "The test did not end."],
  memory: ["▲", "warn", "The test ran out of memory."],
  build: ["⊘", "warn", "A doctest stopped compiling, or a compile_fail test started to."],
};

/** @type {Statuses} */
export const ASSERTION_STATUSES = {
  inert: ["✕", "bad", "It runs, and no fault makes it fail."],
  "never-ran": ["○", "bad", "No test runs it."],
  masked: ["◐", "warn", "It would fail too, but an earlier one always does first."],
  fires: ["✓", "good", "It kills at least one fault."],
  unknown: ["?", "plain", "This run could not tell."],
};

/** @type {Statuses} */
export const RULE_STATUSES = {
  inert: ["✕", "bad", "A fault that breaks it survives."],
  absent: ["○", "bad", "No code or test names it."],
  named: ["◌", "warn", "It is named, but no fault tries to break it."],
  incidental: [
    "!",
    "warn",
    "All its faults are caught, but one only by a panic, a crash or a hang.",
  ],
  enforced: ["✓", "good", "A test's own check catches each fault that breaks it."],
  unknown: ["?", "plain", "This run left out what would decide it."],
};

/**
 * @param {Statuses} statuses
 * @param {string} status
 * @param {string} label
 */
export function badge(statuses, status, label = status) {
  const [sign, tone, meaning] = statuses[status];
  return h(
    "span",
    { class: `badge ${tone}`, title: meaning },
    h("span", { "aria-hidden": "true" }, sign),
    ` ${label}`,
  );
}

/**
 * A callout that says what a status means.
 * @param {Statuses} statuses
 * @param {string} status
 * @param {string | null} words More exact than the general meaning.
 */
export function meaning(statuses, status, words = null) {
  const [, tone, general] = statuses[status];
  return h("p", { class: `note ${tone}` }, words ?? general);
}

/**
 * @param {Statuses} statuses
 * @param {string} status
 */
export function rank(statuses, status) {
  return Object.keys(statuses).indexOf(status);
}
