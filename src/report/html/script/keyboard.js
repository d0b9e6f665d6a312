// The shortcuts that the help dialog lists, and the theme.

import { here, parameter } from "report/address";
import { byId } from "report/dom";

const THEME_KEY = "touchstone-theme";

export function listenToKeys() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("shortcuts"));
  byId("help").addEventListener("click", () => dialog.showModal());
  /** @type {Record<string, () => void>} */
  const actions = {
    "/": () => byId("search").focus(),
    "?": () => dialog.showModal(),
    d: () => byId("detail").focus(),
    s: () => document.getElementById("next-survivor")?.click(),
    j: () => openNeighbour(1),
    k: () => openNeighbour(-1),
    n: () => document.getElementById("next-page")?.click(),
    p: () => document.getElementById("previous-page")?.click(),
    t: () => byId("theme").click(),
    Escape: close,
  };
  byId("views")
    .querySelectorAll("a")
    .forEach((link, index) => (actions[index + 1] = () => link.click()));

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
    if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) {
      if (event.key === "Escape" || (event.key === "Enter" && event.target.id === "search")) {
        event.preventDefault();
        byId("view").focus();
      }
    } else if (Object.hasOwn(actions, event.key)) {
      event.preventDefault();
      actions[event.key]();
    }
  });
}

/** The focus goes back to the item's link, from which the next step is taken. */
function close() {
  if (!parameter("open")) return;
  const link = byId("view").querySelector("[data-item][aria-current]");
  const isOnIt = document.activeElement?.getAttribute("data-item") === parameter("open");
  if (link instanceof HTMLElement && !(isOnIt && byId("view").contains(document.activeElement)))
    link.focus();
  location.assign(here({ open: null }));
}

/** @param {1 | -1} step */
function openNeighbour(step) {
  const links = [...byId("view").querySelectorAll("a")].filter((link) => link.dataset.item);
  const open = parameter("open");
  const focused = links.findIndex(
    (link) => link === document.activeElement && (!open || link.dataset.item === open),
  );
  const at = focused >= 0 ? focused : links.findIndex((link) => link.dataset.item === open);
  const next = links[at < 0 ? 0 : at + step];
  if (!next) return;
  next.focus();
  location.replace(next.href);
}

/** The system's theme holds until the reader chooses one. */
export function listenToTheme() {
  const button = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  const isDark = () => (root.theme ? root.theme === "dark" : system.matches);
  const show = () => button.setAttribute("aria-pressed", String(isDark()));
  withStorage((storage) => (root.theme = storage.getItem(THEME_KEY) ?? ""));
  show();
  system.addEventListener("change", show);
  button.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    root.theme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    show();
  });
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed frame has no storage. The choice then lasts as long as the page.
  }
}
