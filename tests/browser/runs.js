// Checks the reports of whole, partial and first-kill runs of a small project: npm run runs -- BINARY

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { growTo, reportAt, userPath } from "./browser.js";
import { VIEWS, act, assertHolds, check, go, load, press, rowCount, text } from "./reader.js";

/** @import { Page } from "playwright-core" */

if (!process.argv[2]) throw new Error("name the program: npm run runs -- BINARY");
const project = mkdtempSync(join(tmpdir(), "touchstone-runs-"));
process.on("exit", () => rmSync(project, { recursive: true }));
cpSync(new URL("../projects/web-report", import.meta.url), project, { recursive: true });

/** @param {string[]} words */
function touchstone(...words) {
  const run = spawnSync(userPath(process.argv[2]), words, { cwd: project, encoding: "utf8" });
  assert.ok(run.status === 0 || run.status === 2, run.stderr);
}

/**
 * @param {string} out
 * @param {string[]} flags
 */
function reportOf(out, ...flags) {
  touchstone("mutate", "--format=html", `--out=target/${out}`, ...flags);
  return reportAt(join(project, "target", out, "report.html"));
}

const [accepted] = reportOf("whole").data.faults.filter(({ name }) => name.includes("10 with 9"));
touchstone("accept", accepted.id, "--out=target/whole");
const whole = reportOf("whole");
const [survivor] = whole.data.faults.filter(({ name }) => name.includes("10 with 11"));
touchstone("suggest", survivor.id, "--out=target/whole");
cpSync(join(project, "target", "whole"), join(project, "target", "suggested"), { recursive: true });
touchstone("report", "--format=html", "--out=target/suggested");
const suggested = reportAt(join(project, "target", "suggested", "report.html"));
const partial = reportOf("partial", "--re=total");
const firstKill = reportOf("first", "--first-kill");

/** @param {string} name */
function fault(name) {
  const found = whole.data.faults.find((candidate) => candidate.name.includes(name));
  assert.ok(found, name);
  return found;
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const row = (page, name) => page.locator(".matrix tbody tr", { hasText: name }).first();
/** @type {(page: Page, selector: string) => Promise<boolean>} */
const isInView = (page, selector) =>
  page.locator(selector).evaluate((element) => {
    const { left, top, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 2, top + Math.min(height, 16) / 2));
  });

check(
  "a survivor shows what was seen, and its suggestion",
  `${suggested.url}#faults?open=fault:${survivor.id}`,
  async (page) => {
    assertHolds(await text(page, "aside"), "Seen");
    assertHolds(await text(page, "aside"), "#[test]");
  },
);

check("the matrix says no more than was measured", `${whole.url}#matrix`, async (page) => {
  const badge = (/** @type {string} */ name) => row(page, name).locator(".badge");
  assert.match((await badge("spare").getAttribute("title")) ?? "", /^\d+ unreached$/);
  assertHolds(await text(page, ".matrix tbody tr:has-text('same') .badge"), "equivalent");
  const rebuilt = whole.data.faults.find(
    (it) => it.engine === "rebuild" && it.killers?.length === 0,
  );
  assert.equal(rebuilt?.reached_by, null);
  await go(page, `matrix?rows=fault&q=${rebuilt.id}`);
  await page.locator("td.cell").first().focus();
  assertHolds(await text(page, "#readout"), "passes; reach is not known");
  await go(page, `matrix?rows=fault&q=${fault("names.sort()").id}`);
  assertHolds(await text(page, ".matrix tbody"), "flaky≈");
});

check("a first kill leaves the other tests unknown", firstKill.url, async (page) => {
  await go(page, `matrix?rows=fault&q=${fault("* with + in total").id}`);
  const signs = await page.locator("td.cell").allTextContents();
  assert.ok(signs.includes("?") && !signs.includes("·"), String(signs));
  await go(page, "tests");
  assert.equal(await page.locator("#covering").count(), 0);
  assertHolds(await text(page, "#limits"), "first kill");
});

check("every view says that a run is partial", partial.url, async (page) => {
  for (const view of VIEWS) {
    await go(page, view);
    assert.ok(await page.isVisible("#limits"), view);
    assertHolds(await text(page, "#limits"), "Filters left out");
  }
});

check("the summary explains its scores, and counts what is accepted", whole.url, async (page) => {
  assertHolds(await text(page, ".pair"), "A floor is for generated faults");
  assertHolds(await text(page, ".figures"), "1 accepted");
  assert.equal(await page.isVisible("#limits"), false);
});

check(
  "a row zooms in, and a cell opens its failure",
  `${whole.url}#matrix?rows=file`,
  async (page) => {
    await act(page, row(page, "src/lib.rs").locator("th a").click());
    await act(page, row(page, "total").locator("th a").click());
    await act(page, row(page, "the count is ignored").locator("td.heat-4").first().click());
    await load(page, page.reload());
    for (const part of ["assertion", "src/lib.rs:25", "total(2, 3), 6", "left: 2"])
      assertHolds(await text(page, "aside"), part);
    assert.equal(await page.locator("td.cell[aria-current]").count(), 1);

    await go(page, "matrix?rows=fault&function=spare");
    const places = await page.locator(".matrix tbody th .sub").allTextContents();
    assert.ok(places.includes("src/stock.rs:5:11") && places.includes("src/stock.rs:5:19"));
    await go(page, "matrix?q=totals_again");
    assert.deepEqual(await page.locator(".matrix thead th").allTextContents(), ["totals_again"]);
  },
);

check("a test shows what it is worth", `${whole.url}#tests?open=test:totals`, async (page) => {
  assertHolds(await text(page, "#covering"), "keeps every kill");
  for (const part of ["Subsumed bytotals_and_bulk_and_names", "same kills (1)totals_again"])
    assertHolds(await text(page, "aside"), part);
  await go(page, "tests?open=test:totals_and_bulk_and_names");
  assertHolds(await text(page, "aside"), "Faults that only it kills");
  assertHolds(await text(page, "main tr:has([aria-current])"), "keep");
});

const shifted = whole.variant((copy) => {
  copy.tests.reverse();
  copy.assertions.reverse();
});

for (const url of [whole.url, shifted]) {
  check("a link to a test or an assertion outlasts its position", url, async (page) => {
    await go(page, "tests?open=test:bulk");
    assert.equal(await text(page, "aside h2"), "bulk");
    await go(page, "assertions?open=assertion:src/lib.rs:bulk:assert!(is_bulk(50))");
    assert.equal(await text(page, "aside h2"), "assert!(is_bulk(50))");
  });
}

const long = whole.variant((copy) => growTo(copy, 400));

check("a link, a reload and Back all show the open item", `${long}#faults?page=3`, async (page) => {
  const item = await page.locator("main [data-item]").nth(80).getAttribute("data-item");
  await go(page, `faults?open=${item}`);
  assert.ok(await isInView(page, "main [aria-current]"));
  await load(page, page.reload());
  assert.ok(await isInView(page, "main [aria-current]"));
  await act(page, page.locator("main [data-item]").first().click());
  await act(page, page.goBack());
  assert.equal(await page.getAttribute("main [aria-current]", "data-item"), item);
  assert.ok(await isInView(page, "main [aria-current]"));
});

check(
  "the keyboard enters the details, and goes on after them",
  `${whole.url}#faults`,
  async (page) => {
    for (const key of ["j", "j", "d"]) await press(page, key);
    assert.equal(await page.evaluate(() => document.activeElement?.id), "detail");
    for (const key of ["Escape", "j"]) await press(page, key);
    assert.equal(
      await page.getAttribute("main [aria-current]", "data-item"),
      await page.locator("main [data-item]").nth(2).getAttribute("data-item"),
    );
  },
);

check("on a phone, the details do not hide where a link leads", whole.url, async (page) => {
  await page.setViewportSize({ width: 420, height: 800 });
  await go(page, `faults?open=fault:${fault("names.sort()").id}`);
  await act(page, page.locator("aside .facts a").first().click());
  assert.ok(await isInView(page, ".line.chosen"));
});

check("the source leads from survivor to survivor", `${whole.url}#source`, async (page) => {
  assertHolds(await text(page, ".files a"), "src/stock.rs");
  const seen = new Set();
  for (let step = 0; step < whole.data.total.survivors; step++) {
    await press(page, "s");
    seen.add(await page.getAttribute(".line.chosen [aria-current]", "data-item"));
  }
  assert.equal(seen.size, whole.data.total.survivors);
  const textOf = (/** @type {string} */ path) =>
    whole.data.files.find((it) => it.path === path)?.text;
  assertHolds(textOf("spec.md") ?? "", "Ten items");
  assert.equal(textOf("other/src/lib.rs"), null);
});

check("a rule shows its checks, or why it is not enforced", whole.url, async (page) => {
  await go(page, "rules?open=rule:P1");
  assertHolds(await text(page, "aside"), "total(2, 3), 6)src/lib.rs:25 · totals");
  await go(page, "rules?open=rule:P2");
  assertHolds(await text(page, "aside"), "A fault that breaks it survives.");
});

check("a search finds the places that a list shows", whole.url, async (page) => {
  for (const address of ["faults?q=stock.rs:5:11", "tests?q=lib.rs:24", "rules?q=spec.md:2"]) {
    await go(page, address);
    assert.ok((await rowCount(page)) > 0, address);
  }
});
