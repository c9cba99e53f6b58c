// Every change goes this way: the plan first, and only then a button that applies it.

import { call, inProject } from "./api.js";
import { fill, h } from "./dom.js";
import { attempt, badge, diff, empty, fullName, noun } from "./widgets.js";

/**
 * Plans `body` and shows the outcome in `place`. Fails if the plan does.
 * @param {HTMLElement} place
 * @param {string} project
 * @param {string | {resources: Doc[]}} body
 * @param {(changes: Change[]) => Promise<unknown>} commit
 */
export async function review(place, project, body, commit) {
  const waiting = empty("Reading the cloud…");
  fill(place, waiting);
  /** @type {{changes: Change[]}} */
  const { changes } = await call("POST", `${inProject(project)}/plan`, { body });
  // The input has changed meanwhile, so this is the plan of something else.
  if (!waiting.isConnected) return;
  const trouble = h("div");
  const apply = h("button", { type: "button", class: "primary", onclick: () => attempt(trouble, () => commit(changes)) }, "Apply");
  fill(place, h("div", { class: "plan" }, changes.map(change)), trouble, h("div", { class: "actions" }, apply));
}

/**
 * @param {string} project
 * @param {string | {resources: Doc[]}} body
 */
export function apply(project, body) {
  return call("POST", `${inProject(project)}/apply`, { body });
}

/** @param {Change} planned */
function change(planned) {
  const remark = (/** @type {string} */ effect) => effect !== "in_place" && h("em", {}, effect.replaceAll("_", " "));
  return h("div", {},
    h("h3", {}, badge(planned.action === "none" ? "unchanged" : planned.action), fullName(planned), h("span", { class: "muted" }, noun(planned.kind))),
    planned.fields.map(({ path, from, to, effect }) => diff(path, from, to, remark(effect))),
    planned.warnings.map((warning) => h("p", { class: "prose warn" }, warning)),
  );
}
