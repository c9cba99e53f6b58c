//! Translates a Compose file into Kubernetes objects. docs/compose.md lists what becomes what.
//!
//! It is pure: variables come from the [`Input`] alone, never from this process or its files.
//! The file is first read into a `Project`, refusing whatever cannot be honoured, and then rendered.

mod field;
mod health;
mod interpolate;
mod pod;
mod ports;
mod project;
mod render;
mod resources;
mod service;
#[cfg(test)]
mod tests;
mod values;
mod volumes;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use crate::model::yaml;
use field::Reading;
use project::Project;

/// The label on every object that names its application.
pub const APPLICATION_LABEL: &str = "app.kubernetes.io/instance";
/// The label that names the Compose service of a Deployment, Pod or Service.
pub const SERVICE_LABEL: &str = "app.kubernetes.io/name";
/// The label that names the version of the Secret, a Deployment, a Pod or a preview.
pub const VERSION_LABEL: &str = "app.kubernetes.io/version";
/// The label, with its value, on every object.
pub const MANAGED_BY: (&str, &str) = ("app.kubernetes.io/managed-by", "fleetwright");

/// An application to translate. It has no `Debug`, because it holds secrets.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub compose: &'a str,
    pub environment: &'a BTreeMap<String, String>,
    pub secret_environment: &'a BTreeMap<String, String>,
    pub version: Option<&'a str>,
    pub blue_green: bool,
    /// The version that has the traffic under blue-green; `version` if there is none.
    /// Name a new one here only once its Deployments are ready.
    pub live_version: Option<&'a str>,
    pub always_pull: bool,
    /// Keys the digest that restarts Pods when a secret changes, so that the digest cannot be used to
    /// guess the secret. Any stable text that is unknown in the cluster will do, such as the record's id.
    pub digest_key: &'a str,
}

/// Objects for server-side apply. It has no `Debug`, because it holds the Secret.
///
/// Two applications in one namespace can ask for the same name, so look at [`APPLICATION_LABEL`]
/// before applying over an object that exists.
#[derive(Clone, PartialEq)]
pub struct Manifests {
    /// Shared by all versions. They hold data, and so outlive the services that mount them.
    pub claims: Vec<Value>,
    pub secret: Option<Value>,
    /// One per Compose service, each after those that it depends on.
    pub deployments: Vec<Value>,
    /// Under blue-green, Services that reach this version whether or not it is live.
    pub previews: Vec<Value>,
    /// The stable Services, which select the live version. Their ports are those of *this* file:
    /// while it stands by, take only the selector over to a Service that exists.
    pub services: Vec<Value>,
    /// What the Compose specification asks to warn of: variables that are not set.
    pub warnings: Vec<Refusal>,
}

impl Manifests {
    /// Every object, in the order to apply them.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.claims
            .iter()
            .chain(&self.secret)
            .chain(&self.services)
            .chain(&self.previews)
            .chain(&self.deployments)
    }
}

/// Something that cannot be honoured. The message names keys and variables, never their values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    /// The line of the Compose file, unless the fault lies outside it.
    pub line: Option<u64>,
    pub message: String,
}

/// The application's objects, or every reason why there are none, in the order of the file.
pub fn translate(input: &Input) -> Result<Manifests, Vec<Refusal>> {
    let document = parse(input.compose).map_err(|refusal| vec![refusal])?;
    let reading = Reading::new(input);
    let project = Project::read(&reading.root(&document), input.blue_green);
    let (mut refusals, warnings) = reading.finish();
    refusals.extend(check_input(input));
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let manifests = render::manifests(input, &project, warnings);
    check_names(&manifests).map_err(|refusal| vec![refusal])?;
    Ok(manifests)
}

fn parse(text: &str) -> Result<yaml::Node, Refusal> {
    let documents =
        yaml::parse(text).map_err(|error| Refusal { line: error.line, message: error.message })?;
    let mut documents = documents.into_iter();
    match (documents.next(), documents.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(second)) => {
            Err(Refusal { line: Some(second.line), message: "a Compose file is one YAML document".into() })
        }
        (None, None) => Err(Refusal::general("the Compose file is empty")),
    }
}

fn check_input(input: &Input) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    if input.blue_green && input.version.is_none() {
        refusals.push(Refusal::general("blue_green needs a `version`"));
    }
    for (field, version) in [("version", input.version), ("live_version", input.live_version)] {
        if version.is_some_and(|version| !values::is_label_value(version)) {
            refusals.push(Refusal::general(format!("`{field}` {}", values::LABEL_VALUE_RULE)));
        }
    }
    for name in input.environment.keys().filter(|name| input.secret_environment.contains_key(*name)) {
        refusals.push(Refusal::general(format!("{name} is in both `environment` and `secret_environment`")));
    }
    refusals
}

fn check_names(manifests: &Manifests) -> Result<(), Refusal> {
    let mut seen = BTreeSet::new();
    for object in manifests.objects() {
        let kind = object["kind"].as_str().unwrap_or_default();
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        if !seen.insert((kind, name)) {
            return Err(Refusal::general(format!("two {kind}s would be named {name}; rename one of them")));
        }
    }
    Ok(())
}

impl Refusal {
    fn general(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}
