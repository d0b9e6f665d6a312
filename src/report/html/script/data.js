// The report's data, as `html/data.rs` writes it, and the indexes that the views need.

import { byId, groupBy } from "report/dom";

/**
 * @typedef {object} Killer
 * @property {number} test
 * @property {string} cause
 * @property {string | null} at
 * @property {string | null} message
 * @property {number | null} assertion
 * @property {number[] | null} also_fails
 */
/**
 * @typedef {object} Fault
 * @property {string} id
 * @property {string} name
 * @property {string} family
 * @property {string[]} also_in
 * @property {string | null} function
 * @property {string} file
 * @property {number} line
 * @property {number} column
 * @property {number} end_line
 * @property {number} end_column
 * @property {string} patch
 * @property {string[]} conditions
 * @property {boolean} in_macro_body
 * @property {{ campaign: string | null, breaks: string[], equivalent: string | null } | null} claims
 * @property {string | null} engine
 * @property {string} verdict
 * @property {string | null} reason
 * @property {string | null} noise
 * @property {number[] | null} reached_by
 * @property {{ test: number, text: string } | null} sighting
 * @property {boolean | null} killers_complete
 * @property {Killer[] | null} killers
 * @property {number[] | null} unstable
 * @property {number[] | null} undecided It is `null` after a first kill.
 * @property {string | null} why Why it survived.
 * @property {{ name: string, file: string, is_new: boolean, code: string } | null} suggestion
 * @property {string | null} accepted The terms on which it is accepted.
 */
/**
 * @typedef {object} Test
 * @property {string} name
 * @property {string} label
 * @property {string} binary
 * @property {string} kind
 * @property {string | null} file
 * @property {number | null} line
 * @property {string | null} doc
 * @property {number} seconds
 * @property {boolean} flaky
 * @property {number[] | null} assertions
 * @property {string[]} remarks
 */
/**
 * @typedef {object} Ranking
 * @property {{ sole_kills: number[], subsumed_by: number | null }[]} tests
 * @property {number[][]} equal
 * @property {number[]} covering_set
 */
/**
 * @typedef {object} Assertion
 * @property {string} file
 * @property {number} line
 * @property {string} kind
 * @property {string} text
 * @property {string | null} function
 * @property {string | null} status
 * @property {number[]} faults
 */
/**
 * @typedef {object} Rule
 * @property {string} id
 * @property {string} file
 * @property {number} line
 * @property {string} text
 * @property {string | null} status
 * @property {{ kind: string, file: string, line: number, item: { path: string, only_tests_use: boolean } | null }[]} mentions
 * @property {boolean} by_generated
 * @property {number[]} faults
 * @property {number[] | null} overclaims
 * @property {number[] | null} unclaimed
 */
/**
 * @typedef {object} Scores
 * @property {string} name
 * @property {number} viable
 * @property {number} caught
 * @property {number} checked
 * @property {number} survivors
 * @property {number | null} score
 * @property {number | null} assertion_score
 */
/**
 * @typedef {object} Branch
 * @property {string} file
 * @property {number} line
 * @property {string} kind
 * @property {string | null} function
 * @property {boolean} has_no_fault
 * @property {boolean} is_not_entered
 */
/** @typedef {{ path: string, status: string, reason: string | null, text: string | null }} SourceFile */
/** @typedef {{ text: string, at: [string, number] | null, fault: number | null }} GateDetail */
/** @typedef {{ name: string, status: string, outcome: string, summary: string, details: GateDetail[] }} GateLine */
/**
 * @typedef {object} Report
 * @property {string} title
 * @property {[string, string][]} run
 * @property {string[]} limits
 * @property {string[]} notices
 * @property {{ verdict: string, lines: GateLine[] }} gate
 * @property {Scores} total
 * @property {Scores[]} by_family
 * @property {Scores[]} by_file
 * @property {Fault[]} faults
 * @property {Test[]} tests
 * @property {Ranking | null} ranking
 * @property {{ name: string, reason: string }[]} tests_left_out
 * @property {Assertion[]} assertions
 * @property {Rule[]} rules
 * @property {{ count: number, weak: Branch[] }} branches
 * @property {{ file: string, function: string }[] | null} unchecked_functions
 * @property {SourceFile[]} files
 */

/** @param {string} base64 Of gzipped JSON. */
async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

/** @type {Report} */
export const report = await unpack(byId("data").textContent ?? "");

export const faultsByFile = groupBy(report.faults, (fault) => fault.file);
export const filesByPath = new Map(report.files.map((file) => [file.path, file]));

/**
 * An address names a test by its label, which outlasts edits, as a position does not.
 * @param {string} label
 */
export function testCalled(label) {
  return report.tests.findIndex((test) => test.label === label);
}

/** What an address calls each assertion. None holds a line number. */
export const assertionKeys = (() => {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return report.assertions.map(({ file, function: holder, text }) => {
    const key = [file, holder, text].join(":");
    const nth = (seen.get(key) ?? 0) + 1;
    seen.set(key, nth);
    return nth > 1 ? `${key}:${nth}` : key;
  });
})();

/** @type {Fault[][]} What each test kills. */
export const kills = report.tests.map(() => []);
for (const fault of report.faults) {
  for (const killer of fault.killers ?? []) kills[killer.test].push(fault);
}

/**
 * Its verdict, unless it is declared equivalent and no test says otherwise.
 * @param {Fault} fault
 */
export function verdictOf(fault) {
  return typeof fault.claims?.equivalent === "string" && !fault.killers?.length
    ? "equivalent"
    : fault.verdict;
}

/** @param {Fault} fault */
export function isSurvivor(fault) {
  return ["survived", "unreached"].includes(verdictOf(fault));
}

/** @param {Assertion | Rule} item */
export function statusOf(item) {
  return item.status ?? "unknown";
}
