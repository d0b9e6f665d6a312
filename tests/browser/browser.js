// Starts Chromium, and reads and rewrites the data inside a report.

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

/** @import { Report } from "report/data" */

const DATA = /(?<=<script id="data" type="application\/gzip">)[^<]*/;

export function launch() {
  const candidates = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("there is no `chromium` on PATH");
  return chromium.launch({ executablePath });
}

/**
 * npm runs scripts in the package's folder, but the user's path starts where npm was called.
 * @param {string} path
 */
export function userPath(path) {
  return resolve(process.env.INIT_CWD ?? "", path);
}

/** The report that the first argument names. */
export function givenReport() {
  if (!process.argv[2]) throw new Error("name a report: npm test -- REPORT.html");
  return reportAt(userPath(process.argv[2]));
}

/** @param {string} path */
export function reportAt(path) {
  const html = readFileSync(path, "utf8");
  const packed = html.match(DATA)?.[0];
  if (!packed) throw new Error(`${path} is not a Touchstone report`);
  /** @type {Report} */
  const data = JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString());

  /**
   * The address of a temporary copy with other data.
   * @param {(data: Report) => void} change
   */
  const variant = (change) => {
    const copy = structuredClone(data);
    change(copy);
    const folder = mkdtempSync(join(tmpdir(), "touchstone-report-"));
    process.on("exit", () => rmSync(folder, { recursive: true }));
    const file = join(folder, "report.html");
    writeFileSync(file, html.replace(DATA, gzipSync(JSON.stringify(copy)).toString("base64")));
    return pathToFileURL(file).href;
  };
  return { url: pathToFileURL(path).href, data, variant };
}

/**
 * Repeats a report's faults, under new ids, until there are `count`.
 * @param {Report} data
 * @param {number} count
 */
export function growTo(data, count) {
  const originals = [...data.faults];
  while (data.faults.length < count) {
    const original = originals[data.faults.length % originals.length];
    data.faults.push({ ...original, id: `${original.id}-${data.faults.length}` });
  }
}
