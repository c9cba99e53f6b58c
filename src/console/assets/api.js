// The way to the API. The token lives as long as the tab does.

const TOKEN = "fleetwright.token";

export const session = {
  get token() {
    return sessionStorage.getItem(TOKEN);
  },
  /** @param {string | null} token */
  set token(token) {
    if (token) sessionStorage.setItem(TOKEN, token);
    else sessionStorage.removeItem(TOKEN);
  },
};

export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{detail: string, errors?: FieldError[]}} body
   */
  constructor(status, body) {
    super(body.detail);
    this.status = status;
    this.errors = body.errors ?? [];
  }
}

/**
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {{body?: string | object, etag?: string, signal?: AbortSignal}} request A string is sent as YAML.
 * @returns {Promise<T>}
 */
export async function call(method, path, { body, etag, signal } = {}) {
  const headers = new Headers({ authorization: `Bearer ${session.token}` });
  if (body) headers.set("content-type", typeof body === "string" ? "application/yaml" : "application/json");
  if (etag) headers.set("if-match", etag);
  const text = typeof body === "object" ? JSON.stringify(body) : body;
  const reply = await fetch(path, { method, headers, body: text, signal }).catch(() => {
    throw new Problem(0, { detail: "The service cannot be reached." });
  });
  const parsed = await reply.json().catch(() => ({ detail: `The service answered ${reply.status}.` }));
  if (!reply.ok) throw new Problem(reply.status, parsed);
  return parsed;
}

/**
 * @template T
 * @param {string} path
 * @param {Record<string, string | number | null | undefined>} query Empty values are left out.
 * @returns {Promise<T>}
 */
export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return call("GET", `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`);
}

/**
 * Every page of a list.
 * @param {string} path
 * @param {Record<string, string>} query
 */
export async function all(path, query = {}) {
  /** @type {Page<Resource>} */
  let page = await get(path, { ...query, limit: 500 });
  const items = page.items;
  while (page.next_cursor) {
    page = await get(path, { ...query, limit: 500, cursor: page.next_cursor });
    items.push(...page.items);
  }
  return items;
}

/** @param {string} kind `NodePool` gives `node-pools`. */
export function collection(kind) {
  return `${kind.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase()}s`;
}

/** @param {string} project */
export function inProject(project) {
  return `/v1/projects/${encodeURIComponent(project)}`;
}

/**
 * @param {string} project
 * @param {Named} named
 */
export function pathOf(project, { kind, cluster, namespace, name }) {
  const parts = [cluster && ["clusters", cluster], namespace && ["namespaces", namespace], [collection(kind), name]];
  return `${inProject(project)}/${parts.flatMap((part) => part || []).map(encodeURIComponent).join("/")}`;
}

/** @param {Resource} resource */
export function etagOf({ id, generation }) {
  return `"${id.replaceAll("-", "")}-${generation}"`;
}

/**
 * What its user wrote.
 * @param {Doc} resource
 * @returns {Doc}
 */
export function documentOf({ kind, cluster, namespace, name, cloud_id, labels, policy, spec }) {
  return { kind, cluster, namespace, name, cloud_id, labels, policy, spec };
}
