// The list of rules, and one rule's chain from text to code, faults, tests and assertions.

import { searcher } from "report/address";
import { report, statusOf } from "report/data";
import { counted, h } from "report/dom";
import { assertionLink, faultLine, opener, place, testLink } from "report/links";
import { facts, filter, listing, passes, section } from "report/parts";
import { RULE_STATUSES, badge, meaning, rank } from "report/status";

const { rules } = report;

export function rulesView() {
  if (rules.length === 0) {
    return h(
      "p",
      { class: "card empty" },
      "There are no rules. List your specs under ",
      h("code", {}, "[specs]"),
      " in mutants.toml to see which rules the tests enforce.",
    );
  }
  const [matches, status, file] = [searcher(), passes("status"), passes("file")];
  return listing(
    [
      filter("Status", "status", rules.map(statusOf)),
      filter(
        "Spec",
        "file",
        rules.map((rule) => rule.file),
      ),
    ],
    [
      {
        title: "Status",
        show: (rule) => badge(RULE_STATUSES, statusOf(rule)),
        order: (rule) => rank(RULE_STATUSES, statusOf(rule)),
      },
      {
        title: "Rule",
        style: "wide",
        show: (rule) => [opener("rule", rule.id, rule.id), h("div", { class: "muted" }, rule.text)],
        order: (rule) => rule.id.replace(/\d+/g, (digits) => digits.padStart(9, "0")),
      },
      {
        title: "Mentions",
        style: "number",
        show: (rule) => rule.mentions.length,
        order: (rule) => rule.mentions.length,
      },
      {
        title: "Faults",
        style: "number",
        show: (rule) => rule.faults.length,
        order: (rule) => rule.faults.length,
      },
    ],
    rules.filter(
      (rule) =>
        status(statusOf(rule)) &&
        file(rule.file) &&
        matches(
          rule.id,
          rule.text,
          ...[rule, ...rule.mentions].map(({ file, line }) => `${file}:${line}`),
          ...rule.mentions.map(({ item }) => item?.path ?? null),
        ),
    ),
    (rule) => `rule:${rule.id}`,
  );
}

/** @param {string} id */
export function ruleDetail(id) {
  const rule = rules.find((candidate) => candidate.id === id);
  if (!rule) return null;
  const faults = rule.faults.map((index) => report.faults[index]);
  const killers = faults.flatMap((fault) => fault.killers ?? []);
  return {
    status: badge(RULE_STATUSES, statusOf(rule)),
    title: rule.id,
    body: [
      h("p", {}, rule.text),
      meaning(RULE_STATUSES, statusOf(rule)),
      facts([
        ["Place", place(rule.file, rule.line, `rule:${id}`)],
        [
          "Decided by",
          rule.by_generated &&
            `${counted(faults.length, "generated fault")} in the code that implements it`,
        ],
      ]),
      section("Mentions", rule.mentions, ({ kind, file, line, item }) => [
        h("span", { class: "badge plain" }, kind),
        " ",
        item && h("code", {}, item.path),
        h(
          "div",
          { class: "sub" },
          place(file, line),
          item?.only_tests_use && " · only tests use it",
        ),
      ]),
      section("Faults", faults, faultLine),
      section("Killing tests", [...new Set(killers.map((killer) => killer.test))], testLink),
      section(
        "Failing assertions",
        [...new Set(killers.flatMap((killer) => killer.assertion ?? []))],
        (index) => {
          const { file, line } = report.assertions[index];
          const tests = killers.filter(({ assertion }) => assertion === index);
          const links = [...new Set(tests.map(({ test }) => test))].flatMap((test) => [
            " · ",
            testLink(test),
          ]);
          return [assertionLink(index), h("div", { class: "sub" }, place(file, line), links)];
        },
      ),
      section("Tests that claim it and kill none of its faults", rule.overclaims, testLink),
      section("Tests that enforce it without saying so", rule.unclaimed, testLink),
    ],
  };
}
