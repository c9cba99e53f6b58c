// Writes documents as YAML for the editor. Reading YAML is the service's job.

/** Text that YAML could take for a number, a boolean or syntax gets quotes. */
const PLAIN = /^(?!(?:true|false|null|yes|no|on|off|y|n)$)[A-Za-z][\w./-]*(?: [\w./-]+)*$/i;

/** @param {Doc[]} documents */
export function toYaml(documents) {
  return documents.map((document) => `${lines(document).join("\n")}\n`).join("---\n");
}

/**
 * @param {object} collection
 * @returns {string[]}
 */
function lines(collection) {
  if (Array.isArray(collection)) {
    return collection.flatMap((item) =>
      isNested(item) ? lines(item).map((line, index) => `${index ? " " : "-"} ${line}`) : entry("-", item),
    );
  }
  const members = Object.entries(collection).filter(([, value]) => value !== undefined);
  return members.flatMap(([key, value]) => entry(`${scalar(key)}:`, value));
}

/**
 * @param {string} lead
 * @param {unknown} value
 */
function entry(lead, value) {
  const indented = (/** @type {string[]} */ inner) => inner.map((line) => `  ${line}`);
  if (isNested(value)) return [lead, ...indented(lines(value))];
  const isBlock = typeof value === "string" && /^\S[^]*\S\n$/.test(value) && !/[^\P{C}\n]/u.test(value);
  return isBlock ? [`${lead} |`, ...indented(value.trimEnd().split("\n"))] : [`${lead} ${scalar(value)}`];
}

/**
 * @param {unknown} value
 * @returns {value is object}
 */
function isNested(value) {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** @param {unknown} value */
function scalar(value) {
  return typeof value === "string" && PLAIN.test(value) ? value : JSON.stringify(value);
}
