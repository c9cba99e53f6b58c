// The small parts that pages share.

import { Problem, session } from "./api.js";
import { fill, h } from "./dom.js";

/** The phases that need a person, worst first. */
export const TROUBLE = ["failed", "missing", "stalled", "drifted"];

const TONES = {
  good: ["ready", "done", "upgraded", "create"],
  bad: ["failed", "missing", "halted", "replace"],
  warn: ["drifted", "stalled", "update"],
  busy: ["creating", "updating", "deleting", "running", "upgrading", "adopt"],
};

/** @param {string} word A phase, a rollout's state or a plan's action. */
export function tone(word) {
  return Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? "quiet";
}

/** @param {string} word */
export function badge(word) {
  return h("span", { class: `badge ${tone(word)}` }, word);
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} toneName
 */
export function bar(share, toneName) {
  const filled = h("span", { class: toneName });
  filled.style.width = `${Math.min(share, 1) * 100}%`;
  return h("span", { class: "bar", "aria-hidden": "true" }, filled);
}

/** @param {Record<string, string>} labels */
export function chips(labels = {}) {
  return Object.entries(labels).map(([key, value]) => h("span", { class: "chip" }, `${key}=${value}`));
}

/** @param {string} time */
export function age(time) {
  const seconds = Math.max((Date.now() - Date.parse(time)) / 1000, 0);
  const units = { d: 86400, h: 3600, m: 60 };
  const [unit, size] = Object.entries(units).find(([, length]) => seconds >= length) ?? ["s", 1];
  return h("time", { datetime: time, title: new Date(time).toLocaleString() }, `${Math.floor(seconds / size)}${unit}`);
}

/** @param {Named} named */
export function fullName({ cluster, namespace, name }) {
  return [cluster, namespace, name].filter(Boolean).join("/");
}

/** @param {string} kind */
export function noun(kind) {
  return kind.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
}

/**
 * @param {string} project
 * @param {string} cluster
 */
export function clusterUrl(project, cluster) {
  return `#/clusters/${project}/${cluster}`;
}

/**
 * @param {string} project
 * @param {string} rollout
 */
export function rolloutUrl(project, rollout) {
  return `#/rollouts/${project}/${rollout}`;
}

/**
 * @param {string} title
 * @param {...Child} body
 */
export function card(title, ...body) {
  return h("section", { class: "card" }, h("h2", {}, title), body);
}

/**
 * @param {Child} title
 * @param {...Child} actions
 */
export function heading(title, ...actions) {
  return h("div", { class: "heading" }, h("h1", {}, title), h("div", { class: "actions" }, actions));
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** @param {...Child} words */
export function empty(...words) {
  return h("p", { class: "empty" }, words);
}

/**
 * A value as it is and as it should be.
 * @param {string} path
 * @param {Json} from
 * @param {Json} to
 * @param {Child} remark
 */
export function diff(path, from, to, remark = null) {
  const shown = (/** @type {Json} */ value) => (typeof value === "string" ? value : JSON.stringify(value));
  return h("div", { class: "diff" },
    h("span", {}, path),
    from !== null && [h("del", {}, shown(from)), "→"],
    h("ins", {}, to === null ? "(unset)" : shown(to)),
    remark,
  );
}

/** @param {unknown} error */
export function alertFor(error) {
  const several = error instanceof Problem && error.errors.length > 1 ? error.errors : [];
  return h("div", { class: "alert", role: "alert" },
    error instanceof Error ? error.message : String(error),
    several.map(({ pointer, message }) => h("div", {}, h("code", {}, pointer), " ", message)),
  );
}

/**
 * Runs `action`, and shows its failure in `place`.
 * @param {HTMLElement} place
 * @param {() => Promise<unknown>} action
 */
export async function attempt(place, action) {
  try {
    await action();
  } catch (error) {
    fill(place, alertFor(error));
  }
}

/**
 * A region that loads itself again every two seconds. When that fails, what it had stays, under the error.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child} render
 */
export function live(signal, load, render) {
  const [trouble, content] = [h("div"), h("div", { class: "stack" }, empty("Loading…"))];
  let [turn, timer] = [0, 0];
  async function refresh() {
    const mine = ++turn;
    clearTimeout(timer);
    try {
      const data = await load();
      if (mine === turn && !isInUse(content)) fill(content, render(data));
      fill(trouble);
    } catch (error) {
      if (error instanceof Problem && error.status === 401) signOut();
      if (error instanceof Problem && error.status === 404) fill(content);
      if (mine === turn) fill(trouble, alertFor(error));
    }
    if (mine === turn) timer = setTimeout(whenSeen, 2000);
  }
  function whenSeen() {
    if (signal.aborted) return;
    if (document.hidden) timer = setTimeout(whenSeen, 500);
    else void refresh();
  }
  void refresh();
  return { element: h("div", {}, trouble, content), refresh };
}

/**
 * Whether redrawing it would drop a click or a selection that the user is making.
 * @param {HTMLElement} region
 */
function isInUse(region) {
  const selection = getSelection();
  return region.matches(":active") || (!selection?.isCollapsed && region.contains(selection?.anchorNode ?? null));
}

export function signOut() {
  session.token = null;
  location.reload();
}
