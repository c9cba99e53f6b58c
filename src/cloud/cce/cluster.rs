//! CCE clusters. The marker ends the description.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Cce, billing,
    cluster_fields::{self as fields, BILLING, BIND, CLEANUP, HIBERNATE, RESIZE, TABLES, TAG, UPDATE},
    document, in_cluster, server, upgrade,
};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Review, Roster, Scope, Step, Subject, Update, wire},
    model::{
        errors::FieldErrors,
        field::Table,
        json,
        object::{Object, State},
        spec::{self, ClusterSpec},
    },
};

const CLUSTERS: &str = "/api/v3/projects/{project}/clusters";

pub struct Clusters(pub Cce);

#[async_trait]
impl Driver for Clusters {
    fn table(&self) -> &'static Table {
        TABLES.of(self.0)
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        fields::check(self.0, review, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        self.listed(scope).await?.collect()
    }

    async fn roster(&self, scope: &Scope<'_>) -> Result<Roster> {
        self.listed(scope).await?.collect()
    }

    async fn get(&self, scope: &Scope<'_>, id: &str) -> Result<Option<Object>> {
        let found = scope.read_if_found(Call::get("ShowCluster", &in_cluster(""), &[id])).await?;
        found.map(|raw| self.object(raw)).transpose()
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        for subject in subjects {
            let id = subject.object.id.clone();
            if subject.wants("tags") && subject.object.get("tags").is_none() {
                let call = Call::get("GetResourceTags", "/cce/v1/{project}/cce-cluster/{}/tags", &[&id]);
                subject.object.raw["spec"]["clusterTags"] = scope.read(call).await?["tags"].take();
                wire::refresh(self.table(), subject.object);
            }
            if let Some(ip) = public_ip(subject.object).filter(|_| subject.wants("endpoint.eip_id")) {
                let address = server::find_address(scope, "public_ip_address", &ip).await?;
                json::set(&mut subject.object.spec, "endpoint.eip_id", address["id"].clone());
            }
            billing::inspect(scope, subject, BILLING, &id).await?;
        }
        Ok(())
    }

    async fn create(&self, _: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let spec: ClusterSpec = spec::typed(task.spec);
        let mut body = task.body();
        body["spec"]["description"] = fields::marked_description(task.get("description"), task.marker);
        if spec.network.mode.as_deref() == Some("eni") {
            body["spec"]["category"] = json!("Turbo");
        }
        billing::complete(&mut body["spec"], &spec.cce.billing.into());
        // The reply to a prepaid order has no id, and then the marker finds the cluster.
        let call = Call::post("CreateCluster", CLUSTERS, &[]).body(document("Cluster", body));
        Ok(Step::Send(call.id_at("/metadata/uid")))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        let id = task.object.id.as_str();
        Ok(Step::Send(match task.first_call() {
            UPDATE => change_settings(task),
            TAG => change_tags(task),
            BIND => change_address(task),
            RESIZE => resize(task),
            billing::RENEW => billing::set_renewal(id, task.get("cce.billing.auto_renew")),
            HIBERNATE if task.object.state == State::Hibernated => wake(id),
            HIBERNATE => Call::post(HIBERNATE, &in_cluster("/operation/hibernate"), &[id]),
            // An upgrade, or the post-check that ends one.
            _ => return upgrade::step(scope, task, memo).await,
        }))
    }

    async fn delete(&self, _: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step> {
        let id = task.object.id.as_str();
        let protected = task.object.get("deletion_protection") == Some(&json!(true));
        Ok(match &task.object.state {
            State::Busy(message) => Step::wait(message),
            _ if protected && task.get("deletion_protection") != Some(&json!(false)) => {
                Step::unsupported("CCE protects this cluster from deletion; set deletion_protection to false")
            }
            State::Hibernated => Step::Prepare(wake(id)),
            _ if protected => Step::Prepare(
                Call::put(UPDATE, &in_cluster(""), &[id])
                    .body(json!({"spec": {"deletionProtection": false}})),
            ),
            _ if !billing::is_prepaid(task.object, BILLING) => Step::Send(self.delete_call(task)),
            // A prepaid cluster goes with its subscription, and CCE must hear first what to take along.
            _ if memo.contains_key("cleanup_noted") => Step::Send(billing::unsubscribe(id)),
            _ => Step::Prepare(
                self.delete_call(task).query("tobedeleted", true).keep("cleanup_noted", "/kind"),
            ),
        })
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let kept = CLEANUP
            .iter()
            .filter(|part| task.get(part.path).map_or(part.kept_by_default, |word| word == "keep"));
        let kept: Vec<&str> = kept.map(|part| part.noun).collect();
        let made = (!kept.is_empty()).then(|| format!("whatever its workloads made of {}", kept.join(", ")));
        public_ip(task.object).map(|ip| format!("elastic IP {ip}")).into_iter().chain(made).collect()
    }
}

impl Clusters {
    async fn listed(&self, scope: &Scope<'_>) -> Result<impl Iterator<Item = Result<Object>>> {
        let items = scope.read_items(Call::get("ListClusters", CLUSTERS, &[]), "items").await?;
        Ok(items.values().map(|raw| self.object(raw)))
    }

    fn object(&self, raw: Value) -> Result<Object> {
        let mut object = wire::object(self.table(), "/metadata/uid", state(&raw), raw)?;
        let description = json::text(&object.raw, "/spec/description").unwrap_or_default();
        object.marker = fields::split_description(description).1.map(Into::into);
        object.spec["hibernated"] = json!(object.state == State::Hibernated);
        object.observed["private_endpoint"] = json!(endpoint(&object.raw, "internal"));
        object.observed["public_endpoint"] = json!(endpoint(&object.raw, "external"));
        Ok(object)
    }

    fn delete_call(&self, task: &Delete<'_>) -> Call {
        let mut call = Call::delete("DeleteCluster", &in_cluster(""), &[&task.object.id]);
        for part in CLEANUP {
            let word = match task.get(part.path).and_then(Value::as_str) {
                Some("delete") => "true",
                Some("try") => "try",
                Some(_) => "false",
                None => continue,
            };
            call = call.query(part.parameter, word);
            // Huawei has two generations of shares.
            if part.parameter == "delete_sfs" && self.0 == Cce::Huawei {
                call = call.query("delete_sfs30", word);
            }
        }
        call
    }
}

fn state(raw: &Value) -> State {
    let phase = json::text(raw, "/status/phase").unwrap_or("no state");
    let report = match json::text(raw, "/status/message").or_else(|| json::text(raw, "/status/reason")) {
        Some(reason) => format!("CCE reports {phase}: {reason}"),
        None => format!("CCE reports {phase}"),
    };
    match phase {
        // Nodes that come and go are their pool's business.
        "Available" | "ScalingUp" | "ScalingDown" | "Empty" => State::Ready,
        "Hibernation" => State::Hibernated,
        "Deleting" => State::Deleting,
        "Unavailable" | "RollbackFailed" | "Error" => State::Failed(report),
        _ => State::Busy(report),
    }
}

/// Huawei lists `{type, url}`. OTC has one object by side, or a list of such objects.
fn endpoint<'a>(raw: &'a Value, side: &str) -> Option<&'a str> {
    let endpoints = &raw["status"]["endpoints"];
    let entries = endpoints.as_array().map_or(std::slice::from_ref(endpoints), Vec::as_slice);
    entries.iter().find_map(|entry| match json::text(entry, "/type") {
        Some(kind) => json::text(entry, "/url").filter(|_| kind.eq_ignore_ascii_case(side)),
        None => json::text(entry, &format!("/{side}")),
    })
}

fn public_ip(cluster: &Object) -> Option<String> {
    Some(url::Url::parse(endpoint(&cluster.raw, "external")?).ok()?.host_str()?.into())
}

fn change_settings(task: &Update<'_>) -> Call {
    let mut body = task.changed_body(UPDATE);
    if let Some(marker) = task.object.marker.as_deref().filter(|_| task.change("description").is_some()) {
        body["spec"]["description"] = fields::marked_description(task.get("description"), marker);
    }
    // Of the pod ranges, CCE takes only the additions.
    if let Some(Value::Array(ranges)) = body.pointer_mut("/spec/containerNetwork/cidrs") {
        let present = json::list(&task.object.spec, "/network/pod_cidrs");
        ranges.retain(|range| !present.contains(&range["cidr"]));
    }
    Call::put(UPDATE, &in_cluster(""), &[&task.object.id]).body(body)
}

/// Removals go first, to make room under the limit.
fn change_tags(task: &Update<'_>) -> Call {
    let removed: Vec<Value> = task.removed_keys("tags").iter().map(|key| json!({"key": key})).collect();
    let (operation, path, tags) = match removed.is_empty() {
        true => (TAG, "/tags/create", server::changed_tags(task)),
        false => ("BatchDeleteClusterTags", "/tags/delete", removed),
    };
    Call::post(operation, &in_cluster(path), &[&task.object.id]).body(json!({"tags": tags}))
}

/// One address must be unbound before another is bound.
fn change_address(task: &Update<'_>) -> Call {
    let spec = match task.object.get("endpoint.eip_id") {
        Some(bound) => json!({"action": "unbind", "spec": {"id": bound}}),
        None => json!({"action": "bind", "spec": {"id": task.get("endpoint.eip_id")}}),
    };
    Call::put(BIND, &in_cluster("/mastereip"), &[&task.object.id]).body(json!({"spec": spec}))
}

fn resize(task: &Update<'_>) -> Call {
    let mut body = task.changed_body(RESIZE);
    if billing::is_prepaid(task.object, BILLING) {
        body["extendParam"] = json!({"isAutoPay": "true"});
    }
    Call::post(RESIZE, &in_cluster("/operation/resize"), &[&task.object.id]).body(body)
}

fn wake(id: &str) -> Call {
    Call::post("AwakeCluster", &in_cluster("/operation/awake"), &[id])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endpoints_are_read_in_all_three_shapes() {
        let url = "https://10.0.0.2:5443";
        for endpoints in [
            json!([{"type": "Internal", "url": url}]),
            json!({"internal": url, "external": "", "external_otc": "https://other"}),
            json!([{"external_otc": "https://other"}, {"internal": url}]),
        ] {
            let raw = json!({"status": {"endpoints": endpoints}});
            assert_eq!((endpoint(&raw, "internal"), endpoint(&raw, "external")), (Some(url), None), "{raw}");
        }
    }
}
