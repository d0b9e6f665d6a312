// All state lives in the address, as `#view?key=value`, so that any screen can be shared.

/** @typedef {Record<string, string | number | null>} Changes A null or empty value removes its key. */

export function currentView() {
  return location.hash.slice(1).split("?")[0] || "summary";
}

function parameters() {
  const start = location.hash.indexOf("?");
  return new URLSearchParams(start < 0 ? "" : location.hash.slice(start));
}

/** @param {string} key */
export function parameter(key) {
  return parameters().get(key) ?? "";
}

/**
 * The address of a view.
 * @param {string} view
 * @param {Changes} values
 */
export function to(view, values = {}) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(values)) {
    if (value !== null && value !== "") query.set(key, String(value));
  }
  const readable = String(query).replaceAll("%2F", "/").replaceAll("%3A", ":");
  return `#${view}${readable && "?"}${readable}`;
}

/**
 * The current address with some changes.
 * @param {Changes} changes
 */
export function here(changes) {
  return to(currentView(), { ...Object.fromEntries(parameters()), ...changes });
}

/**
 * The current address with other filters, which lead back to the first page.
 * @param {Changes} changes
 */
export function refiltered(changes) {
  return here({ page: null, columns: null, open: null, ...changes });
}

/** A test of whether some texts hold, between them, every word that is searched for. */
export function searcher() {
  const words = parameter("q").toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {(string | null)[]} */ ...texts) => {
    if (words.length === 0) return true;
    const text = texts.join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
}
