// Draws what the address asks for.

import { currentView, here, parameter, refiltered, to } from "report/address";
import { assertionDetail, assertionsView } from "report/assertions";
import { report } from "report/data";
import { byId, h, number } from "report/dom";
import { faultDetail, faultsView } from "report/faults";
import { listenToKeys, listenToTheme } from "report/keyboard";
import { cellDetail, matrixView } from "report/matrix";
import { ruleDetail, rulesView } from "report/rules";
import { sourceView } from "report/source";
import { summaryView } from "report/summary";
import { testDetail, testsView } from "report/tests";

/** @import { Child } from "report/dom" */

/** @type {{ name: string, title: string, draw: () => HTMLElement, items?: unknown[] }[]} */
const VIEWS = [
  { name: "summary", title: "Summary", draw: summaryView },
  { name: "faults", title: "Faults", draw: faultsView, items: report.faults },
  { name: "source", title: "Source", draw: sourceView },
  { name: "matrix", title: "Matrix", draw: matrixView },
  { name: "tests", title: "Tests", draw: testsView, items: report.tests },
  { name: "assertions", title: "Assertions", draw: assertionsView, items: report.assertions },
  { name: "rules", title: "Rules", draw: rulesView, items: report.rules },
];

/** @type {Map<string, (key: string) => { status: Child, title: string, body: Child[] } | null>} */
const DETAILS = new Map(
  Object.entries({
    fault: faultDetail,
    cell: cellDetail,
    test: testDetail,
    assertion: assertionDetail,
    rule: ruleDetail,
  }),
);

const [main, aside] = [byId("view"), byId("detail")];
const search = /** @type {HTMLInputElement} */ (byId("search"));
let drawn = "";

function draw() {
  const focused = document.activeElement;
  // Opening an item leaves the view, with its scroll position and focus, as it is.
  const address = here({ open: null });
  const isNew = address !== drawn;
  if (isNew) drawView();
  drawn = address;
  drawDetail();
  const open = main.querySelector("[data-item][aria-current]");
  const target = (isNew && main.querySelector(".chosen")) || open;
  target?.scrollIntoView({ block: isNew ? "center" : "nearest", inline: "nearest" });
  if (focused && !focused.isConnected)
    (document.getElementById(focused.id) ?? (aside.hidden ? main : aside)).focus({
      preventScroll: true,
    });
}

function drawView() {
  const view = VIEWS.find(({ name }) => name === currentView()) ?? VIEWS[0];
  document.title = `${view.title} · ${report.title} · Touchstone`;
  byId("views")
    .querySelectorAll("a")
    .forEach((link, index) => (link.ariaCurrent = VIEWS[index] === view ? "page" : null));
  if (search.value !== parameter("q")) search.value = parameter("q");
  main.replaceChildren(view.draw());
  main.scrollTo(0, 0);
}

function drawDetail() {
  const open = parameter("open");
  for (const link of main.querySelectorAll("[data-item]")) {
    link.ariaCurrent = link.getAttribute("data-item") === open ? "true" : null;
  }
  aside.hidden = !open;
  if (!open) return aside.replaceChildren();
  const [kind, ...key] = open.split(":");
  const detail = DETAILS.get(kind)?.(key.join(":")) ?? {
    status: null,
    title: "Not in this report",
    body: [h("p", { class: "muted" }, open)],
  };
  const close = h(
    "a",
    {
      class: "button end",
      href: here({ open: null }),
      "aria-label": "Close the details",
      title: "Close (Esc)",
    },
    "✕",
  );
  aside.replaceChildren(
    h(
      "div",
      {},
      h("div", { class: "row" }, detail.status, close),
      h("h2", {}, detail.title),
      detail.body,
    ),
  );
  aside.scrollTo(0, 0);
}

for (const { name, title, items } of VIEWS) {
  byId("views").append(
    h("a", { href: to(name) }, title, items && h("small", {}, number(items.length))),
  );
}
byId("limits").hidden = report.limits.length === 0;
byId("limits").textContent = `Partial run. ${report.limits.join(" ")}`;
search.addEventListener("input", () => {
  const q = search.value;
  // Replacing the address keeps each keystroke out of the history.
  if (currentView() === "summary") history.pushState(null, "", to("faults", { q }));
  else history.replaceState(null, "", refiltered({ q }));
  draw();
});
addEventListener("hashchange", draw);
listenToKeys();
listenToTheme();
draw();
main.focus();
