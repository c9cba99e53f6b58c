// The fleet: counts, what needs attention, and every cluster.

import { all, collection, get, inProject } from "./api.js";
import { h, options } from "./dom.js";
import { TROUBLE, age, badge, bar, card, chips, clusterUrl, empty, fullName, heading, live, noun, rolloutUrl, table, tone } from "./widgets.js";

const PAGE_SIZE = 25;
const MOST_TROUBLES = 6;
const PHASES = ["ready", "pending", "creating", "updating", "deleting", ...TROUBLE, "hibernated", "paused"];

/** @param {View} view */
export function fleetPage(view) {
  const clouds = h("select", { "aria-label": "Cloud" }, options([""], { "": "Any cloud" }));
  const overview = live(view.signal, () => loadOverview(view.projects), (loaded) => {
    const offered = [...clouds.options].map(({ value }) => value);
    clouds.append(...options(Object.keys(loaded.summary.by_provider).filter((name) => !offered.includes(name))));
    return renderOverview(loaded);
  });
  return [heading("Fleet", h("a", { class: "button primary", href: "#/new" }, "New cluster")), overview.element, clusterList(view, clouds)];
}

/** @param {string[]} projects */
async function loadOverview(projects) {
  /** @type {[Summary, ...Resource[][]]} */
  const [summary, ...rollouts] = await Promise.all([
    get("/v1/summary"),
    ...projects.map((project) => all(`${inProject(project)}/rollouts`, { phase: "halted" })),
  ]);
  const troubled = rollouts.flat();
  // The counts say which lists are worth asking for.
  for (const phase of TROUBLE) {
    const kinds = Object.keys(summary.resources).filter((kind) => summary.resources[kind]?.[phase]);
    const paths = kinds.flatMap((kind) => (kind === "Cluster" ? ["/v1"] : projects.map(inProject)).map((root) => `${root}/${collection(kind)}`));
    for (const path of paths) {
      if (troubled.length >= MOST_TROUBLES) break;
      /** @type {Page<Resource>} */
      const page = await get(path, { phase, limit: MOST_TROUBLES - troubled.length });
      troubled.push(...page.items);
    }
  }
  return { summary, troubled };
}

/** @param {{summary: Summary, troubled: Resource[]}} overview */
function renderOverview({ summary, troubled }) {
  const sum = (/** @type {number[]} */ counts) => counts.reduce((total, count) => total + count, 0);
  const inPhases = (/** @type {string[]} */ phases) =>
    sum(Object.values(summary.resources).flatMap((counts) => phases.map((phase) => counts[phase] ?? 0)));
  const troubles = inPhases(TROUBLE) + troubled.filter(({ kind }) => kind === "Rollout").length;
  const figures = {
    clusters: summary.clusters,
    "node pools": sum(Object.values(summary.resources.NodePool ?? {})),
    "at work": inPhases(["pending", "creating", "updating", "deleting"]),
    "need attention": troubles,
  };
  const figure = (/** @type {[string, number]} */ [name, count]) =>
    h("div", { class: name === "need attention" && count > 0 && "bad" }, h("strong", {}, count), h("span", {}, name));
  const rows = troubled.map(troubleRow);
  return [
    h("div", { class: "tiles" },
      card("Now", h("div", { class: "figures" }, Object.entries(figures).map(figure))),
      chart("By cloud", summary.by_provider, () => "busy"),
      chart("By phase", summary.by_phase, tone),
      chart("By version", summary.by_version, (name) => (name === "unknown" ? "quiet" : "busy")),
    ),
    troubles > 0 && card("Needs attention",
      table(["Phase", "Resource", "What to do"], rows),
      troubles > rows.length && h("p", { class: "muted" }, "And ", troubles - rows.length, " more."),
    ),
  ];
}

/** @param {Resource} resource */
function troubleRow(resource) {
  const { kind, project, cluster, name, status } = resource;
  const href = kind === "Rollout" ? rolloutUrl(project, name) : clusterUrl(project, cluster ?? name);
  return [
    badge(status.phase),
    [h("a", { href }, fullName(resource)), h("span", { class: "muted" }, ` ${noun(kind)}`)],
    h("span", { class: "prose" }, status.message),
  ];
}

/**
 * @param {string} title
 * @param {Counts} counts
 * @param {(name: string) => string} toneOf
 */
function chart(title, counts, toneOf) {
  const most = Math.max(...Object.values(counts));
  const rows = Object.entries(counts).map(([name, count]) => [h("span", {}, name), bar(count / most, toneOf(name)), h("span", { class: "number" }, count)]);
  return card(title, rows.length ? h("div", { class: "chart" }, rows) : empty("Nothing yet."));
}

/**
 * @param {View} view
 * @param {HTMLSelectElement} provider
 */
function clusterList({ signal, projects }, provider) {
  const filters = {
    name_prefix: h("input", { type: "search", placeholder: "Name starts with…  /", "aria-label": "Search by name" }),
    labels: h("input", { type: "search", placeholder: "Labels: env=prod,team!=shop", "aria-label": "Filter by labels" }),
    provider,
    phase: h("select", { "aria-label": "Phase" }, options(["", ...PHASES], { "": "Any phase" })),
  };
  const chosen = () => Object.fromEntries(Object.entries(filters).map(([name, control]) => [name, control.value.trim()]));
  /** @type {string[]} The cursor of each page after the first, up to the one that is shown. */
  let trail = [];
  const turnTo = (/** @type {string[]} */ cursors) => {
    trail = cursors;
    void list.refresh();
  };

  const list = live(signal, () => get("/v1/clusters", { ...chosen(), limit: PAGE_SIZE, cursor: trail.at(-1) }), (/** @type {Page<Resource>} */ page) => {
    if (!page.items.length && !trail.length) return Object.values(chosen()).some(Boolean) ? empty("No cluster matches.") : nothingYet();
    const next = page.next_cursor;
    return [
      table(["Cluster", "Phase", "Account", "Region", "Version", "Children", "Labels", "Age"], page.items.map((cluster) => row(cluster, projects.length > 1))),
      (trail.length > 0 || next) && h("div", { class: "pager" },
        h("span", { class: "muted" }, "Page ", trail.length + 1),
        h("button", { disabled: !trail.length, onclick: () => turnTo(trail.slice(0, -1)) }, "Previous"),
        h("button", { disabled: !next, onclick: () => turnTo([...trail, next ?? ""]) }, "Next"),
      ),
    ];
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    filters.name_prefix.focus();
  }, { signal });
  return card("Clusters", h("div", { class: "filters", role: "search", oninput: () => turnTo([]) }, Object.values(filters)), list.element);
}

function nothingYet() {
  return empty("No clusters yet. ", h("a", { href: "#/new" }, "Create one"), ", or ", h("a", { href: "#/discover" }, "adopt those that you run"), ".");
}

/**
 * @param {Resource} cluster
 * @param {boolean} withProject
 */
function row({ project, name, spec, status, labels, created_at }, withProject) {
  const children = Object.entries(status.children ?? {});
  return [
    [withProject && h("span", { class: "muted" }, `${project}/`), h("a", { href: clusterUrl(project, name) }, name)],
    badge(status.phase),
    spec.account,
    spec.region,
    status.observed?.version ?? h("span", { class: "muted" }, spec.version),
    children.map(([phase, count]) => h("span", { class: `count ${phase === "ready" ? "" : tone(phase)}` }, count, ` ${phase}`)),
    chips(labels),
    age(created_at),
  ];
}
