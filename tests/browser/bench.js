// Times the opening of a report whose faults are repeated up to 10,000: npm run bench -- REPORT.html

import { statSync } from "node:fs";
import { givenReport, growTo, launch } from "./browser.js";

const FAULTS = 10_000;
const RUNS = 5;
const TARGET_MS = 2000;

const url = givenReport().variant((data) => {
  growTo(data, FAULTS);
  const kills = data.faults.reduce((sum, fault) => sum + (fault.killers?.length ?? 0), 0);
  console.log(`${data.faults.length} faults, ${data.tests.length} tests, ${kills} kills`);
});
console.log(
  `${(statSync(new URL(url)).size / 1e6).toFixed(1)} MB; from navigation to the first frame, median of ${RUNS}`,
);

const browser = await launch();
for (const view of ["summary", "faults", "source", "matrix"]) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage();
    await page.goto(`${url}#${view}`);
    const painted = () =>
      new Promise((done) => {
        const poll = () =>
          document.querySelector("main .card")
            ? setTimeout(() => done(performance.now()))
            : requestAnimationFrame(poll);
        requestAnimationFrame(poll);
      });
    times.push(Number(await page.evaluate(painted)));
    await page.close();
  }
  const median = times.sort((a, b) => a - b)[Math.floor(RUNS / 2)];
  console.log(`${view.padEnd(8)} ${median.toFixed(0)} ms`);
  if (median > TARGET_MS) process.exitCode = 1;
}
await browser.close();
