//! A site that remembers what its user has asked for, and holds the sandbox to exactly that.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{CLUSTER, Setup, Site, eventually, items, merged, path_of};

/// Something that a user does.
#[derive(Clone, Debug)]
pub enum Act {
    Create(Value),
    /// A merge patch on the spec at a path.
    Edit(String, Value),
    /// An edit that takes a successor.
    Replace(String, Value),
    Delete(String),
}

pub struct Trial {
    pub site: Site,
    /// The documents that stand, by path.
    pub wanted: BTreeMap<String, Value>,
    /// The object first seen for each path. Another in its place means a double, or a destroy unasked.
    ids: BTreeMap<String, Value>,
    deleted: BTreeMap<String, Value>,
    last_act: String,
    /// Goes into the message of a failure.
    pub context: String,
}

type Finding<T = ()> = Result<T, String>;

impl Trial {
    pub async fn new(provider: &'static str) -> Trial {
        Trial::with(provider, Trial::setup()).await
    }

    pub fn setup() -> Setup {
        let sandbox_flags = ["--delay=50ms", "--no-limits"].map(Into::into).into();
        Setup { sandbox_flags, ..Setup::default() }.with("LEASE", "1s").with("DRIFT_INTERVAL", "500ms")
    }

    pub async fn with(provider: &'static str, setup: Setup) -> Trial {
        let site = Site::with(provider, setup).await;
        let (wanted, ids, deleted) = Default::default();
        Trial { site, wanted, ids, deleted, last_act: String::new(), context: String::new() }
    }

    pub async fn act(&mut self, act: &Act) {
        self.last_act = format!("{act:?}");
        match act {
            Act::Create(document) => {
                self.site.apply(std::slice::from_ref(document)).await.expect(200);
                self.deleted.remove(&place(document));
                self.wanted.insert(place(document), document.clone());
            }
            Act::Edit(path, spec) => self.edit(path, json!({"spec": spec})).await,
            Act::Replace(path, spec) => {
                self.edit(path, json!({"spec": spec, "policy": {"allow_replace": true}})).await;
                self.expect_another(path);
            }
            Act::Delete(path) => {
                self.site.delete(&format!("{path}?cascade=true")).await.expect(202);
                let within = |other: &String| other == path || other.starts_with(&format!("{path}/"));
                self.deleted.extend(self.wanted.extract_if(.., |other, _| within(other)));
                self.ids.retain(|other, _| !within(other));
            }
        }
    }

    async fn edit(&mut self, path: &str, patch: Value) {
        self.site.patch(path, patch.clone()).await.expect(200);
        json_patch::merge(self.wanted.get_mut(path).unwrap(), &patch);
    }

    /// Allows for a new object at `path`.
    pub fn expect_another(&mut self, path: &str) {
        self.ids.remove(path);
    }

    /// Acts, and waits until that is done.
    pub async fn play(&mut self, acts: &[Act]) {
        for act in acts {
            self.act(act).await;
            self.settle().await;
        }
    }

    pub fn label(&self) -> String {
        format!("{} {} after {}", self.context, self.site.provider, self.last_act)
    }

    pub async fn settle(&mut self) {
        eventually(&self.label(), async || self.is_done().await).await;
    }

    /// Whether the service is at rest, and the cloud equal to the spec.
    pub async fn is_done(&mut self) -> Finding {
        self.is_at_rest().await?;
        self.compare().await
    }

    /// For when nothing but the service changes the cloud, so that `ready` must be true at once.
    pub async fn assert_true(&mut self) {
        assert_eq!(self.compare().await, Ok(()), "{} is at rest too early", self.label());
    }

    pub async fn is_at_rest(&self) -> Finding {
        let cluster = self.site.get(&format!("{CLUSTER}?wait=200ms")).await;
        if !self.wanted.contains_key(CLUSTER) && cluster.status == 404 {
            return Ok(());
        }
        let status = &cluster.body["status"];
        let children = self.wanted.len().saturating_sub(1);
        let all_ready = if children == 0 { Value::Null } else { json!({"ready": children}) };
        if status["phase"] == "ready" && status["reconciling"] == false && status["children"] == all_ready {
            return Ok(());
        }
        Err(status.to_string())
    }

    /// The object of a resource that must have exactly one.
    pub async fn object(&self, path: &str) -> Finding<Value> {
        let clusters = self.site.cloud.clusters().await;
        let cluster = clusters.first().ok_or("no cluster")?;
        only(self.objects_of(&self.wanted[path], cluster).await, path)
    }

    async fn compare(&mut self) -> Finding {
        let state = self.site.cloud.get("state").await;
        let is_lent = |id: &Value| self.deleted.values().any(|node| node["spec"]["server_id"] == *id);
        let leftovers = items(&state["leftovers"]).iter().filter(|leftover| !is_lent(&leftover["id"]));
        same("leftovers", leftovers.collect::<Vec<_>>(), Vec::new())?;
        same("clusters", items(&state["clusters"]).len(), self.count("Cluster"))?;
        let Some(cluster) = state["clusters"].get(0) else { return Ok(()) };
        same("pools", items(&cluster["pools"]).len(), self.count("NodePool"))?;
        same("single nodes", single_nodes(cluster).len(), self.count("Node"))?;
        for node in items(&cluster["nodes"]) {
            same(
                "a node's installs and readiness",
                (&node["installs"], &node["ready"]),
                (&json!(1), &json!(true)),
            )?;
        }
        for (path, document) in self.deleted.iter().filter(|(_, document)| document["kind"] != "Node") {
            same(path, self.objects_of(document, cluster).await, Vec::new())?;
        }
        for (path, document) in &self.wanted {
            let object = only(self.objects_of(document, cluster).await, path)?;
            let id = object.pointer("/metadata/uid").unwrap_or(&object["id"]);
            let first = self.ids.entry(path.clone()).or_insert(id.clone());
            assert_eq!(first, id, "{path} has another object: {} {}", self.context, self.last_act);
            fits(document, &object, cluster, &self.wanted[CLUSTER]["spec"]["version"])
                .map_err(|finding| format!("{path}: {finding}"))?;
        }
        Ok(())
    }

    fn count(&self, kind: &str) -> usize {
        self.wanted.values().filter(|document| document["kind"] == kind).count()
    }

    async fn objects_of(&self, document: &Value, cluster: &Value) -> Vec<Value> {
        let name = text(&document["name"]);
        let named = |list: &Value| {
            items(list).iter().filter(|object| text(&object["name"]).starts_with(name)).cloned().collect()
        };
        let collection = match text(&document["kind"]) {
            "Cluster" => return vec![cluster.clone()],
            "NodePool" => return named(&cluster["pools"]),
            "Addon" => return named(&cluster["addons"]),
            "Node" => return single_nodes(cluster),
            "Namespace" => "api/v1/namespaces",
            "VolumeClaim" => "api/v1/persistentvolumeclaims",
            _ => "apis/apps/v1/deployments",
        };
        let list =
            self.site.cloud.get(&format!("clusters/{}/kubernetes/{collection}", text(&cluster["id"]))).await;
        items(&list["items"])
            .iter()
            .filter(|object| text(&object["metadata"]["name"]).contains(name))
            .cloned()
            .collect()
    }
}

/// Whether `object` has what `document` asks for, as far as the sandbox shows it.
fn fits(document: &Value, object: &Value, cluster: &Value, version: &Value) -> Finding {
    let spec = &document["spec"];
    let runs_version = |object: &Value| {
        let running = text(&object["version"]);
        same(&format!("{running} is {version}"), running.contains(text(version)), true)
    };
    let shown = match text(&document["kind"]) {
        "Cluster" => {
            runs_version(object)?;
            json!({"tags": object["tags"], "cloud_name": object["name"]})
        }
        "NodePool" => {
            let nodes = items(&cluster["nodes"]).iter().filter(|node| node["pool_id"] == object["id"]);
            same("nodes", &json!(nodes.clone().count()), &spec["size"])?;
            nodes.into_iter().try_for_each(runs_version)?;
            json!({"size": object["size"], "node_labels": object["labels"]})
        }
        "Node" => json!({"tags": object["tags"]}),
        "Addon" => json!({"values": object["values"]}),
        "Namespace" | "VolumeClaim" => json!({"labels": object["metadata"]["labels"]}),
        _ => {
            let image = text(&object["spec"]["template"]["spec"]["containers"][0]["image"]);
            return same(image, text(&spec["compose"]).contains(image), true);
        }
    };
    for (field, value) in shown.as_object().unwrap() {
        if let Some(wanted) = spec.get(field) {
            same(field, value, &merged(value, wanted.clone()))?;
        }
    }
    Ok(())
}

/// A document's path within the project.
pub fn place(document: &Value) -> String {
    path_of(document).trim_start_matches("/v1/projects/shop/").into()
}

fn single_nodes(cluster: &Value) -> Vec<Value> {
    let in_pool = |node: &Value| items(&cluster["pools"]).iter().any(|pool| pool["id"] == node["pool_id"]);
    items(&cluster["nodes"]).iter().filter(|node| !in_pool(node)).cloned().collect()
}

fn only(mut objects: Vec<Value>, path: &str) -> Finding<Value> {
    same(&format!("objects of {path}"), objects.len(), 1)?;
    Ok(objects.remove(0))
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, wanted: T) -> Finding {
    if found == wanted { Ok(()) } else { Err(format!("{what}: {found:?} in place of {wanted:?}")) }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
