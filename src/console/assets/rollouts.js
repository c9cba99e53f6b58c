// Rollouts: the list, a form that starts one, and each wave by wave.

import { all, call, get, inProject, pathOf } from "./api.js";
import { field, fill, form, h } from "./dom.js";
import { age, attempt, badge, bar, card, clusterUrl, empty, heading, live, rolloutUrl, table, tone } from "./widgets.js";

/** @param {View} view */
export function rolloutsPage(view) {
  const [project, name] = view.parts;
  if (project && name) return rolloutPage(project, name, view.signal);
  const load = async () => (await Promise.all(view.projects.map((each) => all(`${inProject(each)}/rollouts`)))).flat();
  const list = live(view.signal, load, (rollouts) =>
    rollouts.length ? table(["Rollout", "Phase", "To", "Progress", "Note", "Age"], rollouts.map(row)) : empty("No rollouts yet."),
  );
  return [heading("Rollouts"), card("All rollouts", list.element), view.project && startForm(view.project)];
}

/** @param {Resource} rollout */
function row({ project, name, spec, status, created_at }) {
  const taking = (status.clusters ?? []).filter(({ state }) => state !== "skipped");
  const done = taking.filter(({ state }) => state === "upgraded").length;
  return [
    h("a", { href: rolloutUrl(project, name) }, name),
    badge(status.phase),
    spec.version,
    [bar(taking.length ? done / taking.length : 1, tone(status.phase)), ` ${done}/${taking.length} clusters`],
    h("span", { class: "prose muted" }, status.message),
    age(created_at),
  ];
}

/**
 * @param {string} project
 * @param {string} name
 * @param {AbortSignal} signal
 */
function rolloutPage(project, name, signal) {
  const [path, trouble] = [pathOf(project, { kind: "Rollout", name }), h("div")];
  const pause = (/** @type {boolean} */ paused) => () => attempt(trouble, () => call("PATCH", path, { body: { spec: { paused } } }).then(page.refresh));
  async function remove() {
    if (!confirm(`Remove rollout ${name}? Clusters that have started finish, and none is downgraded.`)) return;
    await call("DELETE", path);
    location.hash = "#/rollouts";
  }
  /** @type {Live} */
  const page = live(signal, () => get(path), (/** @type {Resource} */ rollout) => {
    const { phase, message, started_by } = rollout.status;
    return [
      heading([`${name} to ${rollout.spec.version}`, badge(phase)],
        phase === "running" && h("button", { onclick: pause(true) }, "Pause"),
        ["paused", "halted"].includes(phase) && h("button", { class: "primary", onclick: pause(false) }, "Resume"),
        h("button", { class: "danger", onclick: () => attempt(trouble, remove) }, phase === "done" ? "Remove" : "Cancel"),
      ),
      h("p", { class: "muted" }, `Started by ${started_by} `, age(rollout.created_at), " ago."),
      message && h("p", { class: `card notice prose ${tone(phase)}` }, message),
      waves(rollout),
    ];
  });
  return [trouble, page.element];
}

/** @param {Resource} rollout */
function waves({ project, spec, status }) {
  return [...Map.groupBy(status.clusters ?? [], ({ wave }) => wave)].map(([number, clusters]) => {
    const { selector, max_parallel = 1, soak } = spec.waves?.[(number ?? 0) - 1] ?? {};
    const terms = [selector || "all that are left", `${max_parallel} at a time`, soak && `soak ${soak}`].filter(Boolean).join(" · ");
    const rows = clusters.map(({ name, state, from, steps, message }) => [
      h("a", { href: clusterUrl(project, name) }, name),
      badge(state),
      [from, ...steps].filter(Boolean).join(" → "),
      h("span", { class: "prose muted" }, message),
    ]);
    return h("div", { class: "wave" }, card(number ? `Wave ${number}: ${terms}` : "In no wave", table(["Cluster", "State", "Steps", "Note"], rows)));
  });
}

/** @param {string} project */
function startForm(project) {
  const input = (/** @type {string} */ placeholder, required = false) => h("input", { placeholder, required });
  const [name, version, selector] = [input("to-1-35", true), input("1.35", true), input("all clusters")];
  const [waveRows, outcome] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  /** @type {(() => object)[]} */
  const waveSpecs = [];
  function addWave() {
    const [which, parallel, soak] = [input("all that are left"), h("input", { type: "number", min: 1, value: 1, required: true }), input("none, or 1h")];
    waveSpecs.push(() => ({ selector: which.value, max_parallel: parallel.valueAsNumber, soak: soak.value.trim() || undefined }));
    waveRows.append(h("div", { class: "filters" }, field(`Wave ${waveSpecs.length} labels`, which), field("At a time", parallel), field("Soak", soak)));
    fill(outcome);
  }
  async function preview() {
    const path = `${inProject(project)}/rollouts`;
    const body = { name: name.value.trim(), spec: { version: version.value.trim(), selector: selector.value, waves: waveSpecs.map((wave) => wave()) } };
    const start = () => attempt(outcome, () => call("POST", path, { body }).then(() => (location.hash = rolloutUrl(project, body.name))));
    const course = waves(await call("POST", `${path}?dry_run=true`, { body }));
    fill(outcome, course, h("div", { class: "actions" }, h("button", { type: "button", class: "primary", onclick: start }, "Start")));
  }
  addWave();
  const element = form("stack", () => attempt(outcome, preview),
    h("div", { class: "filters" }, field("Name", name), field("Version", version), field("Clusters, by labels", selector)),
    waveRows,
    h("div", { class: "actions" }, h("button", { type: "button", onclick: addWave }, "Add a wave"), h("button", {}, "Plan")),
    outcome,
  );
  element.oninput = () => fill(outcome);
  return card("Start a rollout", element);
}
