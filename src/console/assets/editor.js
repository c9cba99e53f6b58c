// Documents as YAML: a new cluster from a starting document, or an edit of a stored resource.

import { Problem, all, call, documentOf, etagOf, get, inProject, pathOf } from "./api.js";
import { field, fill, h, options } from "./dom.js";
import { apply, review } from "./review.js";
import { alertFor, card, clusterUrl, empty, fullName, heading, noun } from "./widgets.js";
import { toYaml } from "./yaml.js";

/** @param {View} view */
export async function newPage({ project }) {
  const [accounts, starters] = await Promise.all([accountsOf(project), fetch("/console/starters.yaml").then((reply) => reply.text())]);
  if (!accounts.length) return [heading("New cluster"), noAccounts()];
  const documents = starters.replace(/^#.*\n/, "").split("---\n");
  const picker = accountPicker(accounts);
  const { element, load } = editor(project, (text) => apply(project, text));
  picker.onchange = () => {
    const provider = accounts[picker.selectedIndex]?.spec.provider;
    const at = documents.findIndex((text) => text.includes(`account: ${provider}\n`));
    const pair = documents.slice(at, at + 2).join("---\n");
    load(pair.replace(/account: \w+/, `account: ${picker.value}`).replaceAll(/shop-[a-z]+/g, "new-cluster"));
  };
  picker.dispatchEvent(new Event("change"));
  return [heading("New cluster", field("Start from", picker)), element];
}

/** @param {View} view */
export async function editPage({ parts: [project = ""], query }) {
  const part = (/** @type {string} */ name) => query.get(name) ?? "";
  const path = pathOf(project, { kind: part("kind"), cluster: part("cluster"), namespace: part("namespace"), name: part("name") });
  /** @type {[Resource, Page<Revision>]} */
  const [resource, revisions] = await Promise.all([get(path), get(`${path}/revisions`)]);
  const old = revisions.items.find(({ generation }) => String(generation) === part("revision"));
  const { element, load } = editor(project, (text) => call("PUT", path, { body: text, etag: etagOf(resource) }));
  // Going back to an old spec must not undo a pause, or change what a delete would destroy.
  load(toYaml([documentOf(old ? { ...old.document, policy: resource.policy, cloud_id: resource.cloud_id } : resource)]));
  return [heading(`Edit ${noun(resource.kind)} ${fullName(resource)}${old ? `, from revision ${old.generation}` : ""}`), element];
}

/** @param {string} project */
export async function accountsOf(project) {
  return project ? all(`${inProject(project)}/accounts`) : [];
}

/** @param {Resource[]} accounts */
export function accountPicker(accounts) {
  const labels = accounts.map(({ name, spec }) => [name, name === spec.provider ? name : `${name} (${spec.provider})`]);
  return h("select", {}, options(accounts.map(({ name }) => name), Object.fromEntries(labels)));
}

export function noAccounts() {
  return card("No account", empty("This project has no cloud account yet. An admin adds one with ", h("code", {}, "fleetwright apply"), "."));
}

/**
 * @param {string} project
 * @param {(text: string) => Promise<unknown>} save
 */
function editor(project, save) {
  const text = h("textarea", { spellcheck: "false", wrap: "off", "aria-label": "Documents, as YAML" });
  const [gutter, outcome] = [h("div", { class: "gutter", "aria-hidden": "true" }), h("div", { class: "stack", "aria-live": "polite" })];

  /** @param {FieldError[]} errors */
  function mark(errors) {
    const lines = text.value.split("\n");
    text.rows = Math.max(lines.length, 16);
    fill(gutter, lines.map((_, index) => h("div", { class: errors.some(({ line }) => line === index + 1) && "marked" }, String(index + 1))));
  }
  function reset() {
    mark([]);
    fill(outcome, empty("Plan shows what would change in the cloud. Nothing is stored until you apply."));
  }
  /** @param {number} line */
  function select(line) {
    const lines = text.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
    text.focus();
    text.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  }
  /** @param {FieldError} error */
  function fieldError({ pointer, message, line = 1 }) {
    const path = pointer.split("/").slice(3).join(".");
    return h("div", { class: "alert", role: "alert" }, h("button", { onclick: () => select(line) }, `Line ${line}`), h("code", {}, path), " ", message);
  }
  async function plan() {
    const planned = text.value;
    try {
      await review(outcome, project, planned, async ([first]) => {
        await save(planned);
        location.hash = first ? clusterUrl(project, first.cluster ?? first.name) : "#/";
      });
    } catch (error) {
      const errors = error instanceof Problem ? error.errors : [];
      mark(errors);
      fill(outcome, errors.length ? errors.map(fieldError) : alertFor(error));
    }
  }

  text.oninput = reset;
  text.onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && plan());
  const actions = h("div", { class: "actions" }, h("span", { class: "muted" }, "Ctrl+Enter"), h("button", { onclick: plan }, "Plan"));
  const element = h("div", { class: "columns even" }, card("Documents", h("div", { class: "editor" }, gutter, text), actions), card("Plan", outcome));
  const load = (/** @type {string} */ yaml) => {
    text.value = yaml;
    reset();
  };
  return { element, load };
}
