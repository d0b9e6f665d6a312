// Uses a real report as a reader would: npm test -- REPORT.html [SCREENSHOT_FOLDER]

import assert from "node:assert/strict";
import { join } from "node:path";
import { givenReport, growTo, userPath } from "./browser.js";
import { VIEWS, act, assertHolds, check, go, load, press, rowCount, text } from "./reader.js";

const { url, data, variant } = givenReport();
const killed = data.faults.find(
  (fault) =>
    fault.killers?.length && data.files.some((file) => file.path === fault.file && file.text),
);
const killer = killed?.killers?.[0];
if (!killed || !killer) throw new Error("the report needs a killed fault, with its source");

check("the summary gives the score and the gate", url, async (page) => {
  assertHolds(
    await text(page, ".figures"),
    `${data.total.caught.toLocaleString("en")} of ${data.total.viable.toLocaleString("en")}`,
  );
  assertHolds(await text(page, "h1 + .badge"), data.gate.verdict.replace("refused", "refuses"));
  await act(page, page.locator(".figures a", { hasText: "Survivors" }).click());
  assert.equal(await rowCount(page), data.total.survivors);
});

check("each list has all its items, and opens them", url, async (page) => {
  for (const view of /** @type {const} */ (["faults", "tests", "assertions", "rules"])) {
    await act(page, page.click(`#views a[href="#${view}"]`));
    if (data[view].length === 0) {
      assert.equal(await page.locator("main .empty").count(), 1);
      continue;
    }
    assert.equal(await rowCount(page), data[view].length);
    await act(page, page.locator("main [data-item]").first().click());
    assert.equal(await text(page, "aside h2"), await text(page, "main [aria-current]"));
  }
});

check(
  "a fault shows its patch and killers",
  `${url}#faults?open=fault:${killed.id}`,
  async (page) => {
    assert.equal(await text(page, "aside h2"), killed.name);
    assert.deepEqual(
      await page.locator(".patch span").allTextContents(),
      killed.patch.replace(/\r?\n$/, "").split(/\r?\n/),
    );
    const entry = await text(page, "aside .items li");
    for (const part of [data.tests[killer.test].label, killer.cause, killer.at, killer.message])
      assertHolds(entry, part ?? "");
    if (killer.assertion !== null) assertHolds(entry, data.assertions[killer.assertion].text);
    await act(page, page.locator(`aside [data-item^="test:"]`).first().click());
    assert.equal(await text(page, "aside h2"), data.tests[killer.test].label);
    await act(page, page.goBack());
    assert.equal(await text(page, "aside h2"), killed.name);
  },
);

check(
  "the source marks a fault in place",
  `${url}#faults?open=fault:${killed.id}`,
  async (page) => {
    await act(page, page.locator("aside .facts a").first().click());
    await act(page, page.fill("#search", killed.id));
    const line =
      data.files
        .find((file) => file.path === killed.file)
        ?.text?.replace(/^\uFEFF/, "")
        .split(/\r?\n/)[killed.line - 1] ?? "";
    const end = killed.end_line === killed.line ? killed.end_column - 1 : undefined;
    assertHolds(await text(page, ".line.chosen code"), line);
    assert.equal(
      (await page.locator(".line mark").allTextContents()).join(""),
      [...line].slice(killed.column - 1, end).join(""),
    );
    await act(page, page.click(`.line.chosen [data-item="fault:${killed.id}"]`));
    assert.equal(await text(page, "aside h2"), killed.name);
  },
);

check("a branch with no fault is listed, and marked in its source", url, async (page) => {
  const bare = data.branches.weak.filter((branch) => branch.has_no_fault);
  const card = page.locator(".card", { hasText: "Branches with no viable fault" });
  assertHolds((await card.textContent()) ?? "", `${bare.length} of ${data.branches.count}`);
  await act(page, card.locator("summary").click());
  await card.locator("li").first().waitFor();
  assert.equal(await card.locator("li").count(), bare.length);
  await act(page, card.locator("li a").first().click());
  assertHolds(await text(page, ".line.chosen"), "no fault");
});

check(
  "the matrix has a cell for each kill, and takes arrow keys",
  `${url}#matrix?rows=fault&q=${killed.id}`,
  async (page) => {
    assert.equal(
      await page.locator("td[class*=heat]").count(),
      Math.min(60, killed.killers?.length ?? 0),
    );
    await go(page, "matrix?rows=fault");
    await page.locator("td.cell").first().focus();
    await press(page, "ArrowDown");
    const second = (await page.locator(".matrix tbody th a").nth(1).textContent()) ?? "";
    assertHolds(
      await text(page, "#readout"),
      `${second} × ${await page.locator(".matrix thead th").first().getAttribute("title")}`,
    );
    await press(page, "Enter");
    assertHolds(await text(page, "aside .items"), second);

    await go(page, "matrix");
    const count = await text(page, "td[class*=heat]");
    await act(page, page.locator("td[class*=heat]").first().click());
    assert.equal(await rowCount(page), Number(count));
  },
);

check("search and filters narrow a list, and the address restores them", url, async (page) => {
  await press(page, "/");
  await act(page, page.keyboard.type(killed.id.toUpperCase()));
  assert.deepEqual(await page.locator("main [data-item]").allTextContents(), [killed.name]);
  await act(page, page.fill("#search", "no-such-fault-anywhere"));
  assert.equal(await rowCount(page), 0);
  await act(page, page.click("main .empty a"));
  assert.equal(await page.inputValue("#search"), "");

  await act(page, page.selectOption("#filter-verdict", killed.verdict));
  await act(page, page.selectOption("#filter-file", killed.file));
  assert.equal(
    await rowCount(page),
    data.faults.filter(({ verdict, file }) => verdict === killed.verdict && file === killed.file)
      .length,
  );
  await act(page, page.click("#sort-Killers"));
  const counts = (await page.locator("main td.number").allTextContents()).map((count) =>
    Number(count.replace("≥", "")),
  );
  assert.deepEqual(
    counts,
    counts.toSorted((a, b) => a - b),
  );
  await act(page, page.locator("main [data-item]").last().click());

  const [link, screen] = [page.url(), await text(page, ".workspace")];
  await page.goto("about:blank");
  await load(page, page.goto(link));
  assert.equal(await text(page, ".workspace"), screen);
  assert.equal(await page.inputValue("#filter-file"), killed.file);
});

check(
  "a link to something that is gone says so",
  `${url}#faults?page=999&open=fault:gone`,
  async (page) => {
    for (const open of [
      "fault:gone",
      "test:99999999",
      "assertion:length",
      "rule:%",
      "constructor:x",
    ]) {
      await go(page, `nowhere?open=${open}`);
      assert.equal(await text(page, "aside h2"), "Not in this report");
    }
    await go(page, "source?file=gone.rs");
    assertHolds(await text(page, "main"), "no such file");
  },
);

check(
  "the keyboard reaches views, items, pages and help",
  variant((copy) => growTo(copy, 250)),
  async (page) => {
    for (const [index, view] of [...VIEWS.entries()].reverse()) {
      await press(page, String(index + 1));
      assert.equal(await page.getAttribute("#views [aria-current]", "href"), `#${view}`);
    }
    await press(page, "2");
    const items = () =>
      page
        .locator("main [data-item]")
        .evaluateAll((links) => links.map((link) => link.dataset.item));
    const first = await items();
    for (const [key, row] of /** @type {const} */ ([
      ["j", 0],
      ["j", 1],
      ["k", 0],
    ])) {
      await press(page, key);
      assert.equal(await page.getAttribute("main [aria-current]", "data-item"), first[row]);
    }
    await press(page, "Escape");
    assert.equal(await page.isVisible("aside"), false);
    await press(page, "n");
    assertHolds(await text(page, "#page-count"), "101–200");
    assert.deepEqual(
      (await items()).filter((item) => first.includes(item)),
      [],
    );
    await press(page, "p");
    assert.deepEqual(await items(), first);
    await press(page, "?");
    assert.equal(await page.isVisible("dialog"), true);
  },
);

check("the theme follows the system until one is chosen", url, async (page) => {
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await press(page, "t");
  assert.equal(await isDark(), false);
  await load(page, page.reload());
  assert.equal(await isDark(), false);
});

check("every view fits a phone, and no verdict is colour alone", url, async (page) => {
  await page.setViewportSize({ width: 390, height: 800 });
  for (const view of VIEWS) {
    await go(page, view);
    assert.equal(await page.locator("main").evaluate((main) => main.scrollWidth), 390, view);
    assert.deepEqual(
      (await page.locator(".badge, td[class*=heat]").allTextContents()).filter(
        (words) => !words.trim(),
      ),
      [],
    );
  }
});

const MARKUP = `</script><i class="injected" title='x'>&amp;</i><!--`;
const marked = variant((copy) => {
  copy.title = MARKUP;
  copy.notices.push(MARKUP);
  for (const file of copy.files) file.text &&= `${MARKUP}${file.text}`;
  for (const fault of copy.faults) {
    fault.name = fault.function = fault.family = fault.patch = MARKUP;
    for (const kill of fault.killers ?? []) kill.message = MARKUP;
  }
  for (const entry of copy.tests) entry.label = entry.doc = MARKUP;
  for (const entry of [...copy.assertions, ...copy.rules]) entry.text = MARKUP;
});

check("markup in names and source stays text", marked, async (page) => {
  const present = VIEWS.filter(
    (view) => (view !== "rules" && view !== "assertions") || data[view].length > 0,
  );
  for (const view of present) {
    await go(page, `${view}?open=fault:${killed.id}`);
    assertHolds(await text(page, "main"), MARKUP);
    assertHolds(await text(page, "aside"), MARKUP);
    await go(page, `${view}?${new URLSearchParams({ q: MARKUP, file: MARKUP, open: MARKUP })}`);
    assert.equal(await page.locator(".injected").count(), 0);
  }
});

const emptied = variant((copy) =>
  Object.assign(copy, {
    faults: [],
    tests: [],
    assertions: [],
    rules: [],
    files: [],
    gate: { verdict: "holds", lines: [] },
  }),
);

check("a run with nothing in it still has every view", emptied, async (page) => {
  for (const view of VIEWS.slice(1)) {
    await go(page, view);
    assert.ok((await page.locator("main .empty").count()) > 0, view);
  }
});

if (process.argv[3]) {
  check("screenshots", url, async (page) => {
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      for (const view of VIEWS) {
        await go(page, view);
        if (view !== "summary" && view !== "matrix") await press(page, "j");
        await page.screenshot({
          path: join(userPath(process.argv[3]), `${view}-${colorScheme}.png`),
        });
      }
    }
  });
}
