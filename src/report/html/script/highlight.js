// Colours Rust well enough to read. A wrong guess changes a colour, never the text.

const KEYWORDS =
  "as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod " +
  "move mut pub ref return self Self static struct super trait type unsafe use where while";

const TOKENS = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?\*/)`,
    String.raw`(?<string>\b[bc]?r(?<hashes>#*)"[^]*?"\k<hashes>|"(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|\\.[^'\n]*)')`,
    String.raw`(?<literal>\b(?:\d\w*(?:\.\d\w*)?|true|false)\b)`,
    String.raw`(?<keyword>\b(?:${KEYWORDS.replaceAll(" ", "|")})\b)`,
  ].join("|"),
  "gu",
);

const KINDS = ["comment", "string", "literal", "keyword"];

/**
 * The CSS class of each UTF-16 unit of some source; empty for plain text.
 * @param {string} text
 */
export function highlight(text) {
  /** @type {string[]} */
  const classes = new Array(text.length).fill("");
  for (const token of text.matchAll(TOKENS)) {
    const kind = KINDS.find((name) => token.groups?.[name]) ?? "";
    classes.fill(kind, token.index, token.index + token[0].length);
  }
  return classes;
}
