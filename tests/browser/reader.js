// What a reader does with a page, for the checks to share.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./browser.js";

/** @import { Page } from "playwright-core" */

export const VIEWS = ["summary", "faults", "source", "matrix", "tests", "assertions", "rules"];

const browser = await launch();
after(() => browser.close());

/**
 * Every check also fails on a console error and on a request for anything but the report.
 * @param {string} name
 * @param {string} address
 * @param {(page: Page) => Promise<void>} use
 */
export function check(name, address, use) {
  test(name, async (context) => {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, offline: true });
    context.after(() => page.close());
    /** @type {string[]} */
    const problems = [];
    page.on(
      "console",
      (message) => ["error", "warning"].includes(message.type()) && problems.push(message.text()),
    );
    page.on("pageerror", (error) => problems.push(String(error)));
    page.on("request", (request) => {
      const target = request.url().split("#")[0];
      if (!target.startsWith("data:") && target !== address.split("#")[0]) problems.push(target);
    });
    await load(page, page.goto(address));
    await use(page);
    assert.deepEqual(problems, []);
  });
}

/**
 * Does something, and waits until the page has been drawn again.
 * @param {Page} page
 * @param {Promise<unknown>} action
 */
export async function act(page, action) {
  await action;
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

/**
 * The data is unpacked after the page has loaded.
 * @param {Page} page
 * @param {Promise<unknown>} navigation
 */
export async function load(page, navigation) {
  await navigation;
  await page.waitForSelector("main .card");
}

/** @type {(page: Page, hash: string) => Promise<void>} */
export const go = (page, hash) =>
  act(
    page,
    page.evaluate((hash) => (location.hash = hash), hash),
  );
/** @type {(page: Page, key: string) => Promise<void>} */
export const press = (page, key) => act(page, page.keyboard.press(key));
/** @type {(page: Page, selector: string) => Promise<string>} */
export const text = async (page, selector) =>
  (await page.locator(selector).first().textContent()) ?? "";
/** @type {(page: Page) => Promise<number>} */
export const rowCount = async (page) =>
  Number(await page.locator("#page-count").getAttribute("data-count"));
/** @type {(whole: string, part: string) => void} */
export const assertHolds = (whole, part) =>
  assert.ok(
    whole.includes(part),
    `${JSON.stringify(part)} is not in ${JSON.stringify(whole.slice(0, 2000))}`,
  );
