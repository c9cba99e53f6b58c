//! One entry of `services`.

use std::collections::BTreeMap;

use super::field::{EXTENSION, Field, Place, Result};
use super::health::HealthCheck;
use super::interpolate::Text;
use super::ports::Ports;
use super::resources::Resources;
use super::values::{self, Parsed};
use super::volumes::{Mount, Source};

/// Begins the variables that carry secret commands into a container.
pub const RESERVED_PREFIX: &str = "FLEETWRIGHT_COMPOSE_";

#[derive(Default)]
pub struct Service {
    pub name: String,
    pub image: String,
    pub pull_policy: Option<&'static str>,
    pub entrypoint: Option<Vec<Text>>,
    pub command: Option<Vec<Text>>,
    pub environment: BTreeMap<String, Text>,
    pub ports: Ports,
    pub mounts: Vec<Mount>,
    pub resources: Resources,
    pub health_check: Option<HealthCheck>,
    pub depends_on: Vec<(String, Place)>,
    pub annotations: BTreeMap<String, String>,
    pub working_dir: Option<String>,
    pub hostname: Option<String>,
    /// A user id, and perhaps a group id.
    pub user: Option<(u32, Option<u32>)>,
    pub dropped_capabilities: Vec<String>,
    pub read_only: bool,
    pub tty: bool,
    pub stdin_open: bool,
    pub stop_grace_seconds: Option<u32>,
    pub service_type: Option<&'static str>,
    pub service_annotations: BTreeMap<String, String>,
}

impl Service {
    pub fn read(name: &str, field: &Field) -> Self {
        let mut service = Self { name: name.to_owned(), ..Self::default() };
        let outcome = field.each_setting(|key, field| service.read_setting(key, field));
        field.record(outcome.and_then(|()| service.check(field)));
        service
    }

    fn read_setting(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "image" => self.image = field.parse(image)?,
            "pull_policy" => self.pull_policy = field.parse(pull_policy)?,
            "entrypoint" => self.entrypoint = read_words(field)?,
            "command" => self.command = read_words(field)?,
            "environment" => self.read_environment(field)?,
            "ports" => self.ports.read_published(field)?,
            "expose" => self.ports.read_exposed(field)?,
            "volumes" => field.each_item(|item| self.mount(Mount::read(item)?))?,
            "tmpfs" if field.is_list() => field.each_item(|item| self.mount(Mount::read_tmpfs(item)?))?,
            "tmpfs" => self.mount(Mount::read_tmpfs(field)?)?,
            "shm_size" => {
                let memory = Source::Memory { bytes: Some(field.parse(values::bytes)?) };
                self.mount(Mount::new(field, memory, "/dev/shm".into()))?;
            }
            "deploy" => self.resources.read_deploy(field)?,
            "scale" | "cpus" | "mem_limit" | "mem_reservation" => {
                self.resources.read_shorthand(key, field)?
            }
            "healthcheck" => self.health_check = HealthCheck::read(field)?,
            "depends_on" => self.read_dependencies(field)?,
            "labels" | "annotations" => read_annotations(field, &mut self.annotations)?,
            "working_dir" => self.working_dir = Some(field.parse(values::absolute_path)?),
            "hostname" => self.hostname = Some(field.parse(values::dns_label)?),
            "user" => self.user = Some(field.parse(user)?),
            "cap_drop" => field.each_item(|item| item.text().map(|name| self.drop_capability(&name)))?,
            "read_only" => self.read_only = field.parse(values::boolean)?,
            "tty" => self.tty = field.parse(values::boolean)?,
            "stdin_open" => self.stdin_open = field.parse(values::boolean)?,
            "stop_grace_period" => self.stop_grace_seconds = Some(field.parse(values::seconds)?),
            "restart" => _ = field.one_of(&["always", "unless-stopped"])?,
            "privileged" if !field.parse(values::boolean)? => {}
            EXTENSION => field.each_entry(|key, field| self.read_extension(key, field))?,
            _ => field.refuse(why_not(key))?,
        }
        Ok(())
    }

    fn read_extension(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "service_type" => {
                self.service_type = Some(field.one_of(&["LoadBalancer", "NodePort", "ClusterIP"])?)
            }
            "service_annotations" => read_annotations(field, &mut self.service_annotations)?,
            _ => field.refuse("is unknown; there are `service_type` and `service_annotations`")?,
        }
        Ok(())
    }

    fn read_environment(&mut self, field: &Field) -> Result {
        field.each_pair(|name, value, field| {
            if !values::is_variable_name(name) || name.starts_with(RESERVED_PREFIX) {
                return field.refuse(format!(
                    "needs a name of letters, digits, `_`, `-` and `.`, not beginning with {RESERVED_PREFIX}"
                ));
            }
            let value = if value.is_some() { value } else { field.variable(name)? };
            match value {
                Some(value) => self.environment.insert(name.to_owned(), value),
                None => self.environment.remove(name),
            };
            Ok(())
        })
    }

    fn read_dependencies(&mut self, field: &Field) -> Result {
        if field.is_list() {
            return field
                .each_item(|item| item.text().map(|name| self.depends_on.push((name, item.place()))));
        }
        field.each_entry(|name, field| {
            self.depends_on.push((name.to_owned(), field.place()));
            field.each_setting(|key, field| match key {
                "condition" if field.text()? == "service_started" => Ok(()),
                "condition" => field.refuse(
                    "can only be `service_started`: Kubernetes does not hold one service back for another, \
                     it restarts a service that fails",
                ),
                "required" => field.one_of(&["true"]).map(drop),
                "restart" => field.one_of(&["false"]).map(drop),
                _ => field.unsupported(),
            })
        })
    }

    fn mount(&mut self, mount: Mount) -> Result {
        // A mount without a target has been refused already.
        if !mount.target.is_empty() && self.mounts.iter().any(|other| other.target == mount.target) {
            return Err(mount.place.refusal("mounts a path that is already mounted"));
        }
        self.mounts.push(mount);
        Ok(())
    }

    fn drop_capability(&mut self, name: &str) {
        self.dropped_capabilities.push(name.to_ascii_uppercase().trim_start_matches("CAP_").to_owned());
    }

    fn check(&self, field: &Field) -> Result {
        let is_filled = |words: &Option<Vec<Text>>| words.as_ref().is_some_and(|words| !words.is_empty());
        let overrides_image = self.entrypoint.is_some() || self.command.is_some();
        if !values::is_dns_label(&self.name) || !self.name.starts_with(|c: char| c.is_ascii_lowercase()) {
            field.refuse("becomes a host name: use lowercase letters, digits and hyphens, a letter first")
        } else if !field.has("image") && !field.has("build") {
            field.refuse("needs an `image`")
        } else if overrides_image && !is_filled(&self.entrypoint) && !is_filled(&self.command) {
            field
                .refuse("empties `command` or `entrypoint`, which Kubernetes can do only if the other is set")
        } else if self.resources.reserves_beyond_limits() {
            field.refuse("reserves more than its limit")
        } else if field.has(EXTENSION) && !field.has("ports") {
            field.refuse(format!("has no `ports` for `{EXTENSION}` to publish"))
        } else {
            Ok(())
        }
    }
}

/// Compose labels hold any text, which in Kubernetes only annotations do.
pub fn read_annotations(field: &Field, annotations: &mut BTreeMap<String, String>) -> Result {
    field.each_pair(|key, value, field| {
        if !values::is_annotation_key(key) {
            return field.refuse(format!("has a key that {}", values::LABEL_VALUE_RULE));
        }
        annotations.insert(key.to_owned(), field.public(value.unwrap_or_default())?);
        Ok(())
    })
}

/// A list of words, or a string that is split as a shell would split it but is run by none.
fn read_words(field: &Field) -> Result<Option<Vec<Text>>> {
    if field.is_null() {
        return Ok(None);
    }
    let mut words = Vec::new();
    if field.is_list() {
        field.each_item(|item| item.text_or_secret().map(|word| words.push(word)))?;
    } else {
        let Text { value, secret } = field.text_or_secret()?;
        let Some(split) = split_words(&value) else { return field.refuse("has an unclosed quote") };
        words.extend(split.into_iter().map(|value| Text { value, secret }));
    }
    Ok(Some(words))
}

/// Compose has no comments in commands, so `#` is hidden from shlex behind a character that no
/// argument can hold.
fn split_words(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('#', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "#")).collect())
}

fn image(text: &str) -> Parsed<String> {
    let is_complete = !text.is_empty() && !text.starts_with('/') && !text.ends_with([':', '/', '@']);
    let is_valid = is_complete && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c));
    is_valid.then(|| text.to_owned()).ok_or("must name an image, as in nginx:1.27; is a variable not set?")
}

/// Kubernetes' default is Compose's `missing`, down to always pulling the tag `latest`.
fn pull_policy(text: &str) -> Parsed<Option<&'static str>> {
    match text {
        "always" => Ok(Some("Always")),
        "never" => Ok(Some("Never")),
        "missing" | "if_not_present" => Ok(None),
        _ => Err("can only be `always`, `never` or `missing` here"),
    }
}

fn user(text: &str) -> Parsed<(u32, Option<u32>)> {
    let id = |text| match text {
        "root" => Ok(0),
        _ => {
            values::count(text).or(Err("must be numeric, as in 1000:1000: Kubernetes does not look up names"))
        }
    };
    match text.split_once(':') {
        Some((user, group)) => Ok((id(user)?, Some(id(group)?))),
        None => Ok((id(text)?, None)),
    }
}

/// Why a key of a service, or of the file, is refused.
pub fn why_not(key: &str) -> &'static str {
    match key {
        "build" | "develop" => "is not supported; push the image to a registry and name it in `image`",
        "env_file" | "label_file" | "extends" | "include" | "configs" => {
            "is not supported: the application has no files but this one, so write the values here"
        }
        "secrets" => "is not supported; put secrets in the application's `secret_environment`",
        "privileged" | "cap_add" | "devices" | "network_mode" | "pid" | "ipc" | "security_opt"
        | "sysctls" => "is not supported: a service gets no access to its host",
        "networks" | "links" | "container_name" => {
            "is not supported; services share one network and reach each other by their names"
        }
        _ => "is unknown or not supported",
    }
}
