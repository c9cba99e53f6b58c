//! Discovery: what an account runs that no record manages, as documents that adopt it.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Caller, Edit, Result, Service, draft::draft, inventory::Inventory, preview::CONCURRENT_CLUSTERS,
};
use crate::{
    cloud::{self, Driver, Scope, Subject},
    model::{
        field::Role,
        formats, json,
        kind::{Key, Kind},
        object::{Object, State},
        secrets::is_secret,
    },
    reconcile::cluster_claim,
};

impl Service {
    /// Only reads.
    pub async fn discover(
        &self,
        caller: &Caller,
        account: &Key,
        region: &str,
        kubernetes: bool,
    ) -> Result<Vec<Value>> {
        let session = self.session_in(account, region).await?;
        let (provider, scope) = (session.provider, session.scope(region));
        let Some(driver) = cloud::driver(provider, Kind::Cluster) else { return Ok(Vec::new()) };
        let mut clusters = driver.list(&scope).await?;
        let claims: Vec<String> =
            clusters.iter().map(|cluster| cluster_claim(provider, &cluster.id)).collect();
        let claimed: HashSet<String> = self.store.held_claims(&claims).await?.into_iter().collect();
        let (mut names, ours): (HashSet<_>, HashSet<_>) =
            self.store.cluster_names(&account.project).await?.into_iter().unzip();
        clusters.retain(|cluster| {
            !claimed.contains(&cluster_claim(provider, &cluster.id))
                && !ours.contains(&Some(cluster.id.clone()))
        });
        complete(driver, &scope, &mut clusters).await?;

        let reads: Vec<_> =
            clusters.iter().map(|cluster| children(scope.within(cluster), kubernetes)).collect();
        let families: Vec<_> = stream::iter(reads).buffered(CONCURRENT_CLUSTERS).try_collect().await?;
        let mut inventory = self.inventory([account.clone()]).await?;
        let mut documents = Vec::new();
        for (cluster, family) in clusters.iter().zip(families) {
            let name = free_name(cluster, &mut names);
            let mut document = describe(Kind::Cluster, &name, driver, cluster);
            document["spec"]["account"] = account.name.as_str().into();
            document["spec"]["region"] = region.into();
            documents.push(acceptable(document, &account.project, &mut inventory, caller));
            for (kind, driver, objects) in family {
                let mut names = HashSet::new();
                for object in &objects {
                    let mut document = describe(kind, &free_name(object, &mut names), driver, object);
                    document["cluster"] = name.as_str().into();
                    if kind.in_kubernetes() {
                        name_as_in_cluster(&mut document, object);
                    }
                    documents.push(acceptable(document, &account.project, &mut inventory, caller));
                }
            }
        }
        Ok(documents)
    }
}

/// The children of the scope's cluster, if it is in a state to tell.
async fn children(
    scope: Scope<'_>,
    kubernetes: bool,
) -> Result<Vec<(Kind, &'static dyn Driver, Vec<Object>)>> {
    let mut found = Vec::new();
    // An application's objects do not tell what its Compose file was.
    let kinds = Kind::children()
        .filter(|kind| *kind != Kind::Application)
        .filter(|kind| (kubernetes || !kind.in_kubernetes()) && scope.cluster().state != State::Hibernated);
    let drivers: Vec<_> =
        kinds.filter_map(|kind| Some((kind, cloud::driver(scope.provider(), kind)?))).collect();
    for (kind, driver) in drivers {
        let mut objects = driver.list(&scope).await?;
        complete(driver, &scope, &mut objects).await?;
        found.push((kind, driver, objects));
    }
    Ok(found)
}

/// Drops what is going anyway, and reads all there is to know of the rest.
async fn complete(driver: &dyn Driver, scope: &Scope<'_>, objects: &mut Vec<Object>) -> Result<()> {
    objects.retain(|object| object.state != State::Deleting && !object.only_if_claimed);
    objects.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    let steady = objects.iter_mut().filter(|object| object.state.can_be_compared());
    let mut subjects: Vec<Subject> =
        steady.map(|object| Subject { object, wanted: None, settled: None, spec: &Value::Null }).collect();
    Ok(if subjects.is_empty() { Ok(()) } else { driver.inspect(scope, &mut subjects).await }?)
}

fn describe(kind: Kind, name: &str, driver: &dyn Driver, object: &Object) -> Value {
    let mut spec = json!({});
    // An add-on's values may hold credentials, and nothing says which.
    let rows = driver
        .table()
        .iter()
        .filter(|row| row.role == Role::Input && !is_secret(kind, &row.path) && row.path != "values");
    for (row, value) in rows.filter_map(|row| Some((row, object.get(&row.path)?))) {
        json::set(&mut spec, &row.path, value.clone());
    }
    if spec.get("autoscaling").is_some() {
        json::remove(&mut spec, "size");
    }
    if spec["cloud_name"] == name {
        json::remove(&mut spec, "cloud_name");
    }
    json!({"kind": kind, "name": name, "cloud_id": object.id, "spec": spec})
}

/// Names need to be unique only within a namespace, so the object's own serves wherever it is a DNS label.
fn name_as_in_cluster(document: &mut Value, object: &Object) {
    let (namespace, name) = object.id.split_once('/').unzip();
    let name = name.unwrap_or(&object.id);
    if formats::name(name).is_ok() {
        document["name"] = name.into();
    }
    if let Some(namespace) = namespace {
        document["namespace"] = namespace.into();
    }
}

/// Drops what an apply would refuse, such as the cloud's own labels. That stays the cloud's.
fn acceptable(mut document: Value, project: &str, inventory: &mut Inventory, caller: &Caller) -> Value {
    while let Ok(edit) = Edit::of_document(project, document.clone()) {
        match draft(&edit, inventory, caller, Timestamp::now()) {
            Ok(draft) => {
                inventory.insert(draft.record);
                break;
            }
            Err(refusal) => {
                let dropped =
                    refusal.errors.iter().filter(|error| drop_field(&mut document, &error.pointer)).count();
                if dropped == 0 {
                    break;
                }
            }
        }
    }
    document
}

/// Removes the spec's field at `pointer`, or what holds it: a list goes whole, since it is compared whole.
fn drop_field(document: &mut Value, pointer: &str) -> bool {
    let steps: Vec<String> = pointer.split('/').skip(1).map(json::unescape).collect();
    let Some((_, steps)) = steps.split_first().filter(|(first, _)| *first == "spec") else { return false };
    let mut holder = &mut document["spec"];
    for (depth, step) in steps.iter().enumerate() {
        let deeper = steps.get(depth + 1).is_some_and(|next| holder[step].get(next).is_some());
        if !deeper {
            return holder.as_object_mut().is_some_and(|members| members.remove(step).is_some());
        }
        holder = &mut holder[step];
    }
    false
}

/// A DNS label that resembles the object's name and is not among `taken`, to which it is added.
fn free_name(object: &Object, taken: &mut HashSet<String>) -> String {
    let label = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let label: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(56).collect();
        Some(label.trim_end_matches('-').to_owned()).filter(|label| !label.is_empty())
    };
    let stem = label(&object.name).or_else(|| label(&object.id)).unwrap_or_else(|| "unnamed".into());
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
