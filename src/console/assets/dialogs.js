// Scaling a pool and deleting a resource.

import { call, documentOf, etagOf, pathOf } from "./api.js";
import { field, fill, form, h } from "./dom.js";
import { review } from "./review.js";
import { attempt, noun } from "./widgets.js";

/**
 * @param {string} title
 * @param {(close: () => void) => Child} content
 */
function open(title, content) {
  const dialog = h("dialog", { "aria-label": title });
  dialog.onclose = () => dialog.remove();
  fill(dialog, h("h2", {}, title), content(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {() => void} close
 * @param {HTMLButtonElement} main
 */
function buttons(close, main) {
  return h("div", { class: "actions" }, h("button", { type: "button", onclick: close }, "Cancel"), main);
}

/** @param {Resource} pool */
export function scaleDialog(pool) {
  const outcome = h("div", { class: "stack" });
  const number = (/** @type {number | undefined} */ value) => h("input", { type: "number", min: 0, required: true, value, oninput: () => fill(outcome) });
  const { size: fixed, autoscaling } = pool.spec;
  const [size, min, max] = [number(fixed), number(autoscaling?.min), number(autoscaling?.max)];
  open(`Scale ${pool.name}`, (close) => {
    function plan() {
      const sizes = autoscaling ? { autoscaling: { min: min.valueAsNumber, max: max.valueAsNumber } } : { size: size.valueAsNumber };
      const scaled = documentOf({ ...pool, spec: { ...pool.spec, ...sizes } });
      const commit = () => call("PUT", pathOf(pool.project, pool), { body: scaled, etag: etagOf(pool) }).then(close);
      return attempt(outcome, () => review(outcome, pool.project, { resources: [scaled] }, commit));
    }
    const fields = autoscaling ? [field("Fewest nodes", min), field("Most nodes", max)] : field("Nodes", size);
    return form("stack", plan, h("div", { class: "filters" }, fields), buttons(close, h("button", {}, "Plan")), outcome);
  });
}

/** @type {Record<string, string>} */
const FATES = {
  destroy: "It will be destroyed in the cloud. This cannot be undone.",
  detach: "Its machines will leave the cluster and keep running.",
  forget: "Only its record goes. The cloud is not touched.",
};

/** @param {Resource} resource */
export function deleteDialog(resource) {
  const { kind, name, policy } = resource;
  const [trouble, cascade] = [h("div"), h("input", { type: "checkbox" })];
  const confirm = h("button", { class: "danger", disabled: true }, "Delete");
  const typed = h("input", { autocomplete: "off" });
  typed.oninput = () => (confirm.disabled = typed.value !== name);
  open(`Delete ${noun(kind)} ${name}`, (close) => {
    async function remove() {
      await call("DELETE", `${pathOf(resource.project, resource)}?cascade=${cascade.checked}`, { etag: etagOf(resource) });
      close();
      if (kind === "Cluster") location.hash = "#/";
    }
    return form("stack", () => attempt(trouble, remove),
      h("p", {}, FATES[policy?.management === "observe" ? "forget" : (policy?.on_delete ?? "destroy")]),
      field(`Type ${name} to confirm`, typed),
      ["Cluster", "Namespace"].includes(kind) && h("label", { class: "check" }, cascade, "Cascade: include all that it holds, managed or not"),
      trouble,
      buttons(close, confirm),
    );
  });
}
