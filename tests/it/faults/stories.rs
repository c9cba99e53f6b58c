//! What there is to do on each cloud: every kind, with the edits that it takes there.

use serde_json::{Value, json};

use super::trial::{Act, place};
use crate::support::{Site, merged};

/// A resource, and spec patches for it.
pub struct Subject {
    pub document: Value,
    /// A change in place, and its reverse.
    pub edit: Option<(Value, Value)>,
    /// A change that takes a successor.
    pub replacement: Option<Value>,
}

impl Subject {
    fn new(document: Value) -> Subject {
        Subject { document, edit: None, replacement: None }
    }

    /// It starts out as `back` says.
    fn edited(self, forth: Value, back: Value) -> Subject {
        let document = merged(&self.document, json!({"spec": back}));
        Subject { document, edit: Some((forth, back)), ..self }
    }

    fn replaced(self, spec: Value) -> Subject {
        Subject { replacement: Some(spec), ..self }
    }

    pub fn path(&self) -> String {
        place(&self.document)
    }

    pub fn create(&self) -> Act {
        Act::Create(self.document.clone())
    }

    pub fn update(&self) -> Option<Act> {
        self.edit.as_ref().map(|(forth, _)| Act::Edit(self.path(), forth.clone()))
    }

    pub fn revert(&self) -> Option<Act> {
        self.edit.as_ref().map(|(_, back)| Act::Edit(self.path(), back.clone()))
    }

    pub fn replace(&self) -> Option<Act> {
        self.replacement.clone().map(|spec| Act::Replace(self.path(), spec))
    }

    pub fn delete(&self) -> Act {
        Act::Delete(self.path())
    }
}

/// On TKE it has no endpoint yet, since that needs a pool first.
pub fn cluster(site: &Site) -> Subject {
    let patch = if site.provider == "tencent" { json!({"spec": {"endpoint": null}}) } else { json!({}) };
    let cluster = Subject::new(merged(&site.cluster, patch));
    match site.provider {
        "ionos" => cluster.edited(json!({"cloud_name": "shop-two"}), json!({"cloud_name": "shop"})),
        _ => cluster.edited(json!({"tags": {"stage": "two"}}), json!({"tags": {"stage": "one"}})),
    }
}

/// A cluster with a worker, which add-ons need, and with its endpoint, which Kubernetes calls need.
pub fn furnishing(site: &Site) -> Vec<Act> {
    let cluster = cluster(site);
    let open = |endpoint| Act::Edit(cluster.path(), json!({"endpoint": endpoint}));
    let endpoint = site.cluster["spec"].get("endpoint").filter(|_| site.provider == "tencent").map(open);
    [cluster.create(), pool(site, "base").create()].into_iter().chain(endpoint).collect()
}

/// OTC has no call for it.
pub fn upgrade(site: &Site) -> Option<Act> {
    let version = if site.provider == "tencent" { "1.36" } else { "1.35" };
    (site.provider != "otc").then(|| Act::Edit(cluster(site).path(), json!({"version": version})))
}

pub fn pool(site: &Site, name: &str) -> Subject {
    let machine = match site.provider {
        "alibaba" => json!({"type": "ecs.g7.2xlarge"}),
        "tencent" => json!({"type": "S5.LARGE8"}),
        "ionos" => json!({"cores": 4}),
        _ => json!({"type": "s3.xlarge.2"}),
    };
    Subject::new(merged(&site.pool, json!({"name": name})))
        .edited(
            json!({"size": 3, "node_labels": {"role": "db"}}),
            json!({"size": 1, "node_labels": {"role": "web"}}),
        )
        .replaced(json!({"machine": machine}))
}

fn child(kind: &str, name: &str, spec: Value) -> Subject {
    Subject::new(json!({"kind": kind, "cluster": "shop", "name": name, "spec": spec}))
}

pub fn bought_node(site: &Site) -> Option<Subject> {
    let pool = &site.pool["spec"];
    let node = |spec| child("Node", "single", merged(&json!({"machine": pool["machine"]}), spec));
    let node = match site.provider {
        "tencent" => node(json!({"zone": "ap-guangzhou-6", "subnet_id": pool["subnet_ids"][0]})),
        "huawei" | "otc" => node(json!({"zone": pool["zones"][0]}))
            .edited(json!({"tags": {"stage": "two"}}), json!({"tags": {"stage": "one"}})),
        _ => return None,
    };
    Some(Subject { replacement: self::pool(site, "any").replacement, ..node })
}

/// Joining erases a server's disks, so that call is never sent twice.
pub fn attached_node(site: &Site) -> Option<Subject> {
    let machine = &site.pool["spec"]["machine"];
    let server_id = match site.provider {
        "alibaba" => "i-bp1own",
        "tencent" => "ins-abcd1234",
        "huawei" | "otc" => "99999999-0000-4000-8000-000000000001",
        _ => return None,
    };
    let machine = merged(&json!({}), json!({"login": machine["login"], "os": machine["os"]}));
    Some(child("Node", "lent", json!({"server_id": server_id, "erase_disks": true, "machine": machine})))
}

pub fn addon(site: &Site) -> Option<Subject> {
    let values = |note| match site.provider {
        "huawei" | "otc" => json!({"values": {"custom": {"note": note}}}),
        _ => json!({"values": {"note": note}}),
    };
    let template = match site.provider {
        "alibaba" => "logtail-ds",
        "tencent" => "tcr",
        "huawei" | "otc" => "metrics-server",
        _ => return None,
    };
    Some(child("Addon", template, json!({})).edited(values("two"), values("one")))
}

/// The kinds that a cloud has beside clusters and pools.
pub fn extras(site: &Site) -> Vec<Subject> {
    [bought_node(site), attached_node(site), addon(site)].into_iter().flatten().collect()
}

pub fn kubernetes_kinds() -> Vec<Subject> {
    let labelled = |subject: Subject| {
        subject.edited(json!({"labels": {"stage": "two"}}), json!({"labels": {"stage": "one"}}))
    };
    let in_namespace =
        |subject: Subject| Subject::new(merged(&subject.document, json!({"namespace": "default"})));
    let compose = |tag| json!({"compose": format!("services: {{front: {{image: 'nginx:{tag}'}}}}")});
    vec![
        labelled(child("Namespace", "team", json!({}))),
        labelled(in_namespace(child("VolumeClaim", "uploads", json!({"size_gib": 10})))),
        in_namespace(child("Application", "front", json!({}))).edited(compose("1.29"), compose("1.28")),
    ]
}

/// A cluster and a pool, from their creation to the delete of both at once.
pub fn life_of_a_cluster(site: &Site) -> Vec<Act> {
    let (cluster, pool) = (cluster(site), pool(site, "workers"));
    let (start, end) = ([cluster.create(), pool.create()], cluster.delete());
    let changes = [cluster.update(), pool.update(), upgrade(site)];
    start.into_iter().chain(changes.into_iter().flatten()).chain([end]).collect()
}

pub fn life_of(subject: &Subject) -> Vec<Act> {
    [Some(subject.create()), subject.update(), subject.replace(), Some(subject.delete())]
        .into_iter()
        .flatten()
        .collect()
}
