//! From an application's spec and its parts to the next thing to do. It is pure.

use std::fmt;

use serde_json::{Value, json};

use super::{
    DIGEST_KEY,
    parts::{self, Parts},
};
use crate::{
    cloud::signing::sha256_hex,
    kube::{
        api::{self, CLAIMS, DEPLOYMENTS},
        claim::SIZE,
        compose::{
            self, APPLICATION_LABEL, Input, MANAGED_BY, Manifests, Refusal, SERVICE_LABEL, VERSION_LABEL,
        },
        quantity,
    },
    model::{
        json,
        object::State,
        spec::{self, ApplicationSpec, Strategy},
    },
};

/// Changes with the manifest, so that a field that has left the file is noticed too.
const DIGEST: &str = "fleetwright/digest";
/// On a Deployment, the stable Services of its file. The spec holds only the newest version's file,
/// and an older one needs its own ports for as long as it is live, or may be again.
const STABLE_SERVICES: &str = "fleetwright/services";

pub enum Task<'a> {
    Add(&'a Value),
    Change(&'a Value),
    Remove(&'a Value),
    Await(String),
    /// A claim that was in use is gone. An empty one in its place would hide the loss.
    Restore(&'a Value),
}

pub struct Release<'a> {
    parts: Parts<'a>,
    /// All that the spec's own version needs to run.
    workload: Vec<Value>,
    /// The stable Services, leading to the version that is to have the traffic now.
    services: Vec<Value>,
    /// Only under blue-green.
    versions: Option<Versions>,
    warnings: Vec<Refusal>,
}

struct Versions {
    /// The spec's `version`.
    own: String,
    /// The one that has had the traffic so far.
    live: String,
    /// The one that gets it as soon as it is ready.
    chosen: String,
}

/// Translates the spec of the application with this `namespace/name`.
pub fn translate(id: &str, spec: &Value) -> Result<Manifests, Vec<Refusal>> {
    let (namespace, name) = api::split_id(id);
    let typed: ApplicationSpec = spec::typed(spec);
    compose::translate(&Input {
        name,
        namespace,
        compose: &typed.compose,
        environment: &typed.environment,
        secret_environment: &typed.secret_environment,
        version: json::text(spec, "/version"),
        blue_green: is_blue_green(spec),
        live_version: None,
        always_pull: typed.always_pull == Some(true),
        digest_key: spec[DIGEST_KEY].as_str().unwrap_or_default(),
    })
}

pub fn is_blue_green(spec: &Value) -> bool {
    spec["strategy"] == json!(Strategy::BlueGreen)
}

impl<'a> Release<'a> {
    pub fn new(id: &str, spec: &Value, parts: Parts<'a>) -> Result<Release<'a>, String> {
        let Manifests { claims, secret, mut deployments, previews, services, warnings } =
            translate(id, spec).map_err(|refusals| refusals[0].to_string())?;
        deployments.iter_mut().for_each(|deployment| record_services(deployment, &services));
        let seal = |manifest| sealed(manifest, &spec[DIGEST_KEY]);
        let claims = claims.into_iter().map(seal).map(|claim| at_live_size(claim, parts));
        let workload =
            claims.chain(secret.into_iter().chain(previews).chain(deployments).map(seal)).collect();

        let versions = is_blue_green(spec).then(|| Versions::of(spec, parts)).transpose()?;
        let mut release = Release { parts, workload, services: Vec::new(), versions, warnings };
        release.services = release.directed(services).into_iter().map(seal).collect();
        Ok(release)
    }

    pub fn manifests(&self) -> impl Iterator<Item = &Value> {
        self.services.iter().chain(&self.workload)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(ToString::to_string).collect()
    }

    /// Nothing is left to do once this is `None`.
    pub fn next(&self) -> Option<Task<'_>> {
        if let Some(part) = self.parts.removable().find(|part| self.is_superseded(part)) {
            return Some(Task::Remove(part));
        }
        if let Some(task) = self.manifests().find_map(|manifest| self.task_for(manifest)) {
            return Some(task);
        }
        let unneeded = self.parts.removable().find(|part| self.is_unneeded(part));
        let awaited = self.versions.as_ref().filter(|versions| versions.live != versions.chosen);
        match (awaited, unneeded, self.state()) {
            (Some(versions), ..) if !self.is_ready(&versions.chosen) => Some(Task::Await(format!(
                "version {} keeps the traffic until {} is ready",
                versions.live, versions.chosen
            ))),
            // Old Pods may need it until the last of them has gone.
            (_, Some(_), State::Settling(why) | State::Failed(why)) => Some(Task::Await(why)),
            (_, unneeded, _) => unneeded.map(Task::Remove),
        }
    }

    /// That of the first Deployment that is not ready, in the spec's version or the live one.
    pub fn state(&self) -> State {
        let own = self.workload.iter().filter(|manifest| parts::resource(manifest) == DEPLOYMENTS);
        let live = self.versions.iter().flat_map(|versions| self.parts.deployments_of(&versions.live));
        let deployments = own.filter_map(|manifest| self.parts.find(manifest)).chain(live);
        deployments.map(parts::rollout).find(|state| *state != State::Ready).unwrap_or_default()
    }

    fn task_for<'m>(&self, manifest: &'m Value) -> Option<Task<'m>> {
        match self.parts.find(manifest) {
            Some(part) if api::is_deleting(part) => {
                Some(Task::Await(format!("{} is being deleted", parts::title(part))))
            }
            Some(part) => (!parts::covers(manifest, part)).then_some(Task::Change(manifest)),
            None if parts::resource(manifest) == CLAIMS && self.parts.mounts(api::name(manifest)) => {
                Some(Task::Restore(manifest))
            }
            None => Some(Task::Add(manifest)),
        }
    }

    fn is_ready(&self, version: &str) -> bool {
        let is_own = self.versions.as_ref().is_some_and(|versions| versions.own == version);
        let is_in_place = !is_own || self.workload.iter().all(|manifest| self.task_for(manifest).is_none());
        is_in_place && self.parts.deployments_of(version).all(|part| parts::rollout(part) == State::Ready)
    }

    /// The stable Services for now: `own` if the spec's version is to serve, or else the other's.
    fn directed(&self, own: Vec<Value>) -> Vec<Value> {
        let Some(versions) = &self.versions else { return own };
        let serving = if self.is_ready(&versions.chosen) { &versions.chosen } else { &versions.live };
        if *serving == versions.own {
            return own;
        }
        self.parts.deployments_of(serving).flat_map(recorded_services).collect()
    }

    /// A new version takes the place of whichever one is neither live nor about to be.
    fn is_superseded(&self, part: &Value) -> bool {
        let Some((Versions { own, live, chosen }, version)) =
            self.versions.as_ref().zip(parts::version(part))
        else {
            return false;
        };
        own != live && [own, live, chosen].iter().all(|kept| *kept != version)
    }

    /// Under blue-green, the parts of another version stay for switching back.
    fn is_unneeded(&self, part: &Value) -> bool {
        let versions = self.versions.as_ref().zip(parts::version(part));
        let is_of_another_version = versions.is_some_and(|(versions, version)| versions.own != version);
        !is_of_another_version && !self.manifests().any(|manifest| parts::is_same(manifest, part))
    }
}

impl Versions {
    fn of(spec: &Value, parts: Parts) -> Result<Versions, String> {
        let own = json::text(spec, "/version").unwrap_or_default();
        let named = json::text(spec, "/live_version");
        let runs = |version: &&str| *version == own || parts.deployments_of(version).next().is_some();
        if let Some(absent) = named.filter(|named| !runs(named)) {
            return Err(format!("live_version names {absent}, which does not run; name one that does"));
        }
        // The Services of an application that was rolling so far select no version.
        let running = || parts.of_kind(DEPLOYMENTS).filter_map(parts::version).find(|other| *other != own);
        let live = parts.live_version().filter(runs).or_else(running).unwrap_or(own);
        Ok(Versions { own: own.into(), live: live.into(), chosen: named.unwrap_or(live).into() })
    }
}

impl fmt::Display for Task<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Task::Add(part) => write!(f, "{} is missing", parts::title(part)),
            Task::Change(part) => write!(f, "{} differs", parts::title(part)),
            Task::Remove(part) => write!(f, "{} is no longer needed", parts::title(part)),
            Task::Restore(part) => write!(f, "{} is gone, with its data", parts::title(part)),
            Task::Await(what) => f.write_str(what),
        }
    }
}

/// Adds the digest. Its key keeps a Secret's from being used to guess the secret.
fn sealed(mut manifest: Value, key: &Value) -> Value {
    manifest["metadata"]["annotations"][DIGEST] = key.clone();
    let digest = sha256_hex(&manifest.to_string());
    manifest["metadata"]["annotations"][DIGEST] = digest[..16].into();
    manifest
}

/// A claim that someone has grown cannot shrink back.
fn at_live_size(mut claim: Value, parts: Parts) -> Value {
    let bytes = |size: Option<&Value>| size.and_then(quantity::parse);
    let live = parts.find(&claim).and_then(|live| live.pointer(SIZE));
    if let Some(larger) = live.filter(|_| bytes(live) > bytes(claim.pointer(SIZE))) {
        json::put(&mut claim, SIZE, larger.clone());
    }
    claim
}

fn record_services(deployment: &mut Value, services: &[Value]) {
    let name = api::label(deployment, SERVICE_LABEL);
    let own: Vec<_> = services.iter().filter(|service| api::label(service, SERVICE_LABEL) == name).collect();
    deployment["metadata"]["annotations"][STABLE_SERVICES] = json!(own).to_string().into();
}

/// Anyone who may edit the Deployment can edit the record, so it yields only Services of this application.
fn recorded_services(deployment: &Value) -> Vec<Value> {
    let labels = &deployment["metadata"]["labels"];
    let identity = json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {
            "namespace": api::namespace(deployment),
            "labels": {MANAGED_BY.0: MANAGED_BY.1, APPLICATION_LABEL: labels[APPLICATION_LABEL]},
            "annotations": {},
        },
        "spec": {"selector": {VERSION_LABEL: labels[VERSION_LABEL]}},
    });
    let record = api::annotation(deployment, STABLE_SERVICES).unwrap_or_default();
    let mut services: Vec<Value> = serde_json::from_str(record).unwrap_or_default();
    services.iter_mut().for_each(|service| json_patch::merge(service, &identity));
    services
}
