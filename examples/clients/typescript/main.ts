// A cluster's life, through openapi-fetch and the types that openapi-typescript generated.

import createClient from "openapi-fetch";
import type { components, paths } from "./fleetwright.js";

type Schemas = components["schemas"];

// The second type argument picks the JSON replies, and leaves out the event stream.
const client = createClient<paths, `application/${string}`>({
  baseUrl: process.env.FLEETWRIGHT_URL,
  headers: { Authorization: `Bearer ${process.env.FLEETWRIGHT_TOKEN}` },
});
const project = "demo";
const CLUSTERS = "/v1/projects/{project}/clusters";
const CLUSTER = "/v1/projects/{project}/clusters/{cluster}";

function ok<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

function waitFor(cluster: string) {
  return client.GET(CLUSTER, { params: { path: { project, cluster }, query: { wait: "2m" } } });
}

// Create, here two at once. A write answers at once, and the workers take it from there.
const spec = { account: "ionos", region: "de/fra", version: "1.34" };
const labels = { team: "shop", trial: "yes" };
const resources = ["blue", "green"].map((name) => ({ kind: "Cluster" as const, name, labels, spec }));
ok(await client.POST("/v1/projects/{project}/apply", { params: { path: { project } }, body: { resources } }));

// Wait.
const blue = await waitFor("blue");
console.log("blue is", ok(blue).status.phase);

// Patch, unless someone else has written meanwhile. Null removes a member.
const patched = await client.PATCH(CLUSTER, {
  params: { path: { project, cluster: "blue" }, header: { "If-Match": blue.response.headers.get("ETag") ?? "" } },
  body: { labels: { trial: null } },
});
console.log("its labels are", ...Object.keys(ok(patched).labels));

// Page.
const names: string[] = [];
let cursor: string | undefined;
do {
  const query = { labels: "team=shop", limit: 1, cursor };
  const page: Schemas["ClusterList"] = ok(await client.GET(CLUSTERS, { params: { path: { project }, query } }));
  names.push(...page.items.map((cluster) => cluster.name));
  cursor = page.next_cursor ?? undefined;
} while (cursor);
console.log("the team has", ...names);

// An error is a Problem, which names every bad field.
const { error } = await client.POST(CLUSTERS, { params: { path: { project } }, body: { name: "Red!", spec } });
if (error) console.log("refused as", error.code, ...error.errors.map((field) => field.pointer));

// Delete. The record answers 404 once the cloud's cluster is gone.
for (const cluster of names) {
  await client.DELETE(CLUSTER, { params: { path: { project, cluster } } });
  console.log(cluster, "answers", (await waitFor(cluster)).response.status);
}
