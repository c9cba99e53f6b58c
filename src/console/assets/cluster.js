// One cluster: how it stands, what is in it, and its history.

import { all, call, collection, get, inProject, pathOf } from "./api.js";
import { deleteDialog, scaleDialog } from "./dialogs.js";
import { h } from "./dom.js";
import { TROUBLE, age, attempt, badge, bar, card, chips, diff, empty, fullName, heading, live, noun, table, tone } from "./widgets.js";

const CHILD_KINDS = ["NodePool", "Node", "Addon", "Namespace", "VolumeClaim", "Application"];

/** @type {Record<string, {label: string, question: string, body: object}>} By reason, what is done only when asked. */
const REMEDIES = {
  repair_would_destroy: { label: "Enforce the spec", question: "This removes or reinstalls machines. Go on?", body: { enforce: true } },
  vanished: { label: "Make it again", question: "The new one starts empty. Go on?", body: { recreate: true } },
};

/** @param {View} view */
export function clusterPage({ parts: [project = "", name = ""], signal }) {
  const [root, path] = [inProject(project), pathOf(project, { kind: "Cluster", name })];
  const trouble = h("div");
  async function load() {
    /** @type {Resource} */
    const cluster = await get(path);
    /** @type {[Resource[][], Page<LogEvent>, Page<Revision>]} */
    const [children, events, revisions] = await Promise.all([
      Promise.all(CHILD_KINDS.map((kind) => all(`${root}/${collection(kind)}`, { cluster: name }))),
      get(`${root}/events`, { cluster: name, limit: 12 }),
      get(`${path}/revisions`, { limit: 12 }),
    ]);
    return { cluster, children: children.flat(), events: events.items, revisions: revisions.items };
  }
  const act = (/** @type {() => Promise<unknown>} */ action) => () => attempt(trouble, () => action().then(page.refresh));

  /** @type {Live} */
  const page = live(signal, load, ({ cluster, children, events, revisions }) => [
    heading([name, badge(cluster.status.phase)],
      h("button", { onclick: act(() => call("POST", `${path}/reconcile`)) }, "Check now"),
      h("button", { onclick: act(() => downloadKubeconfig(path, name)) }, "Kubeconfig"),
      h("a", { class: "button", href: editUrl(cluster) }, "Edit"),
      h("button", { class: "danger", onclick: () => deleteDialog(cluster) }, "Delete"),
    ),
    cluster.spec.description && h("p", { class: "prose" }, cluster.spec.description),
    facts(cluster),
    [cluster, ...children].filter(({ status }) => TROUBLE.includes(status.phase)).map((resource) => explanation(resource, act)),
    card("Resources", tree(cluster, children)),
    h("div", { class: "columns" }, card("Events", eventTable(events)), card("Revisions", revisionTable(cluster, revisions))),
  ]);
  return [trouble, page.element];
}

/**
 * @param {Resource} resource
 * @param {Record<string, string>} more
 */
function editUrl({ project, kind, cluster = "", namespace = "", name }, more = {}) {
  return `#/edit/${project}?${new URLSearchParams({ kind, cluster, namespace, name, ...more })}`;
}

/** @param {Resource} cluster */
function facts({ project, spec, status, policy, labels }) {
  const known = {
    Account: `${project}/${spec.account}`,
    Region: spec.region,
    Version: status.observed?.version,
    "Cloud id": status.cloud_id,
    Endpoint: status.observed?.public_endpoint,
    Management: policy?.management,
    "Last read": status.observed_at && [age(status.observed_at), " ago"],
    Labels: Object.keys(labels ?? {}).length > 0 && chips(labels),
  };
  const pairs = Object.entries(known).filter(([, value]) => value);
  return h("dl", { class: "card facts" }, pairs.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value))));
}

/**
 * @param {Resource} resource
 * @param {(action: () => Promise<unknown>) => () => void} act
 */
function explanation(resource, act) {
  const { kind, name, status } = resource;
  const remedy = REMEDIES[status.reason ?? ""];
  async function mend() {
    if (remedy && confirm(remedy.question)) await call("POST", `${pathOf(resource.project, resource)}/reconcile`, { body: remedy.body });
  }
  return h("section", { class: `card notice ${tone(status.phase)}` },
    h("h2", {}, `${noun(kind)} ${name} is ${status.phase}`, h("code", {}, status.reason)),
    h("p", { class: "prose" }, status.message),
    status.drift?.map(({ path, observed, desired }) => diff(path, observed, desired)),
    status.drift && h("p", { class: "muted" }, "What the cloud has → what the spec says."),
    remedy && h("div", {}, h("button", { class: "danger", onclick: act(mend) }, remedy.label)),
  );
}

/**
 * @param {Resource} cluster
 * @param {Resource[]} children
 */
function tree(cluster, children) {
  // What lives in a namespace comes right after it.
  const branch = (/** @type {Resource} */ child) => (child.kind === "Namespace" ? child.name : (child.namespace ?? ""));
  const sorted = children.toSorted((a, b) => branch(a).localeCompare(branch(b)));
  const row = (/** @type {Resource} */ resource) => {
    const { kind, namespace, name, status } = resource;
    const depth = kind === "Cluster" ? 0 : 1 + Number(Boolean(namespace));
    return [
      h("span", { class: `depth-${depth}` }, fullName({ kind, namespace, name }), h("span", { class: "muted" }, ` ${noun(kind)}`)),
      badge(status.phase),
      progress(resource),
      h("span", { class: "prose muted" }, TROUBLE.includes(status.phase) ? status.reason : status.message),
      kind !== "Cluster" && h("span", { class: "row-actions" },
        kind === "NodePool" && h("button", { "aria-label": `Scale ${name}`, onclick: () => scaleDialog(resource) }, "Scale"),
        h("a", { class: "button", "aria-label": `Edit ${name}`, href: editUrl(resource) }, "Edit"),
        h("button", { "aria-label": `Delete ${name}`, onclick: () => deleteDialog(resource) }, "Delete"),
      ),
    ];
  };
  return table(["Name", "Phase", "Progress", "Note", ""], [cluster, ...sorted].map(row));
}

/** @param {Resource} resource */
function progress({ kind, spec, status }) {
  // What was last read of it is no longer true.
  if (status.phase === "missing") return null;
  if (kind !== "NodePool") return status.observed?.version;
  const [ready, size] = [status.observed?.ready_nodes ?? 0, status.observed?.size ?? spec.size ?? spec.autoscaling?.min ?? 0];
  const bounds = spec.autoscaling && h("span", { class: "muted" }, ` (${spec.autoscaling.min} to ${spec.autoscaling.max})`);
  return [bar(size ? ready / size : 1, ready < size ? "busy" : "good"), ` ${ready}/${size} nodes`, bounds];
}

/** @param {LogEvent[]} events */
function eventTable(events) {
  const row = (/** @type {LogEvent} */ { time, type, name, actor, message, request_id }) => [
    age(time),
    h("span", { class: type === "failure" && "bad" }, type.replaceAll("_", " ")),
    name,
    h("span", { class: "prose", title: request_id && `request ${request_id}` }, message),
    h("span", { class: "muted" }, actor),
  ];
  return events.length ? table(["Age", "What", "About", "Message", "By"], events.map(row)) : empty("None are kept.");
}

/**
 * @param {Resource} cluster
 * @param {Revision[]} revisions
 */
function revisionTable(cluster, revisions) {
  const row = (/** @type {Revision} */ { generation, author, created_at }) => [
    generation,
    author,
    age(created_at),
    generation === cluster.generation
      ? h("span", { class: "muted" }, "current")
      : h("a", { href: editUrl(cluster, { revision: String(generation) }) }, "Go back to it"),
  ];
  return table(["No.", "Author", "Age", ""], revisions.map(row));
}

/**
 * @param {string} path
 * @param {string} name
 */
async function downloadKubeconfig(path, name) {
  /** @type {{kubeconfig: string}} */
  const { kubeconfig } = await call("POST", `${path}/kubeconfig`);
  const href = URL.createObjectURL(new Blob([kubeconfig]));
  h("a", { href, download: `${name}.kubeconfig` }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}
