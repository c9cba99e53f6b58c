// Finds the clusters that an account runs and nobody manages, and adopts the chosen ones.

import { get, inProject } from "./api.js";
import { field, fill, form, h } from "./dom.js";
import { accountPicker, accountsOf, noAccounts } from "./editor.js";
import { apply, review } from "./review.js";
import { attempt, card, empty, heading, noun, table } from "./widgets.js";

/** @param {View} view */
export async function discoveryPage({ project }) {
  const accounts = await accountsOf(project);
  if (!accounts.length) return [heading("Discover"), noAccounts()];
  const [account, region] = [accountPicker(accounts), h("input", { required: true, placeholder: "such as eu-de" })];
  const found = h("div", { class: "stack" }, empty("Adopting only reads. Each cluster starts as observed, and a delete would only forget it."));
  async function look() {
    fill(found, empty("Reading the cloud…"));
    /** @type {{resources: Doc[]}} */
    const { resources } = await get(`${inProject(project)}/accounts/${account.value}/discovery`, { region: region.value.trim() });
    fill(found, resources.length ? choices(project, resources) : empty("Every cluster in this region is managed already."));
  }
  const where = form("filters", () => attempt(found, look), field("Account", account), field("Region", region), h("button", {}, "Look"));
  return [heading("Discover"), card("Unmanaged clusters", where, found)];
}

/**
 * @param {string} project
 * @param {Doc[]} documents
 */
function choices(project, documents) {
  const outcome = h("div", { class: "stack" });
  const families = [...Map.groupBy(documents, ({ cluster, name }) => cluster ?? name)].map(([name, members]) => {
    const box = h("input", { type: "checkbox", checked: true, "aria-label": `Adopt ${name}`, onchange: () => fill(outcome) });
    return { name, members, box };
  });
  const rows = families.map(({ name, members: [cluster, ...children], box }) => [
    box,
    name,
    h("code", {}, cluster?.cloud_id),
    cluster?.spec.version,
    h("span", { class: "prose" }, children.map((child) => `${noun(child.kind)} ${child.name}`).join(", ")),
  ]);
  function plan() {
    const body = { resources: families.filter(({ box }) => box.checked).flatMap(({ members }) => members) };
    return attempt(outcome, () => review(outcome, project, body, () => apply(project, body).then(() => (location.hash = "#/"))));
  }
  return [table(["", "Cluster", "Cloud id", "Version", "With"], rows), h("div", { class: "actions" }, h("button", { onclick: plan }, "Plan")), outcome];
}
