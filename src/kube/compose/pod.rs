//! Renders the Pod of one service, setting secret text aside for the Secret.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::health::{HealthCheck, Test};
use super::interpolate::Text;
use super::resources::Amounts;
use super::service::{RESERVED_PREFIX, Service};
use super::values::{cpu_quantity, memory_quantity};
use super::volumes::Source;

/// Compose's default; Kubernetes' own is 30.
const STOP_GRACE_SECONDS: u32 = 10;

pub struct Pod {
    /// With nulls for what is not set.
    pub spec: Value,
    /// What it expects to find in the Secret.
    pub secrets: BTreeMap<String, String>,
}

/// What a Pod needs to know of its application.
pub struct Surroundings<'a> {
    pub secret_name: &'a str,
    /// By the volume's name in the file.
    pub claim_names: &'a BTreeMap<&'a str, String>,
    pub always_pull: bool,
}

pub fn render(service: &Service, surroundings: &Surroundings) -> Pod {
    let mut environment = Environment(service.environment.clone());
    let (command, args) = command_line(service, &mut environment);
    let (readiness, startup) =
        service.health_check.as_ref().map(|check| probes(check, &mut environment)).unzip();
    let (variables, secrets) = environment.render(&service.name, surroundings.secret_name);
    let (volumes, mounts) = volumes(service, surroundings.claim_names);
    let ports = service.ports.container.iter();
    let ports: Value =
        ports.map(|(port, protocol)| json!({"containerPort": port, "protocol": protocol})).collect();

    let container = json!({
        "name": service.name,
        "image": service.image,
        "imagePullPolicy": if surroundings.always_pull { Some("Always") } else { service.pull_policy },
        "command": command,
        "args": args,
        "workingDir": service.working_dir,
        "env": variables,
        "ports": ports,
        "volumeMounts": mounts,
        "resources": {
            "limits": amounts(&service.resources.limits),
            "requests": amounts(&service.resources.reservations),
        },
        "readinessProbe": readiness,
        "startupProbe": startup,
        "tty": service.tty.then_some(true),
        "stdin": service.stdin_open.then_some(true),
        "securityContext": {
            "runAsUser": service.user.map(|(user, _)| user),
            "runAsGroup": service.user.and_then(|(_, group)| group),
            "readOnlyRootFilesystem": service.read_only.then_some(true),
            "capabilities": {"drop": service.dropped_capabilities},
        },
    });
    // A new disk belongs to root, and a service that runs as someone else could not write to it.
    let volume_group =
        service.user.map(|(user, group)| group.unwrap_or(user)).filter(|_| !volumes.is_empty());
    let spec = json!({
        "containers": [container],
        "volumes": volumes,
        "hostname": service.hostname,
        "securityContext": {"fsGroup": volume_group, "fsGroupChangePolicy": volume_group.and(Some("OnRootMismatch"))},
        "terminationGracePeriodSeconds": service.stop_grace_seconds.unwrap_or(STOP_GRACE_SECONDS),
        // A Compose service expects neither the cluster's API nor variables such as REDIS_PORT=tcp://….
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
    });
    Pod { spec, secrets }
}

struct Environment(BTreeMap<String, Text>);

impl Environment {
    /// Adds a variable of our own for secret text, and returns its name.
    fn carry(&mut self, purpose: &str, text: &Text) -> String {
        let name = format!("{RESERVED_PREFIX}{purpose}");
        self.0.insert(name.clone(), text.clone());
        name
    }

    fn render(self, service: &str, secret_name: &str) -> (Vec<Value>, BTreeMap<String, String>) {
        let mut variables = Vec::new();
        let mut secrets = BTreeMap::new();
        for (name, text) in self.0 {
            if text.secret {
                let key = format!("{service}.{name}");
                variables.push(
                    json!({"name": name, "valueFrom": {"secretKeyRef": {"name": secret_name, "key": key}}}),
                );
                secrets.insert(key, text.value);
            } else {
                // The API server drops an empty value, which would then look like drift.
                let value = (!text.value.is_empty()).then(|| literal(&text.value));
                variables.push(json!({"name": name, "value": value}));
            }
        }
        (variables, secrets)
    }
}

/// Keeps the kubelet from expanding `$(NAME)` and from halving `$$`. Other dollar signs mean nothing to it.
fn literal(text: &str) -> String {
    if text.contains("$(") || text.contains("$$") { text.replace('$', "$$") } else { text.to_owned() }
}

/// Kubernetes' `command` and `args`. The kubelet fills in secret words from the environment.
fn command_line(service: &Service, environment: &mut Environment) -> (Vec<String>, Vec<String>) {
    let mut render = |purpose: &str, words: &Option<Vec<Text>>| -> Vec<String> {
        let render_word = |(index, word): (usize, &Text)| {
            if word.secret {
                format!("$({})", environment.carry(&format!("{purpose}_{index}"), word))
            } else {
                literal(&word.value)
            }
        };
        words.iter().flatten().enumerate().map(render_word).collect()
    };
    let entrypoint = render("ENTRYPOINT", &service.entrypoint);
    let command = render("COMMAND", &service.command);
    // To Kubernetes an empty entrypoint means the image's, so the command has to take its place.
    let is_emptied = service.entrypoint.is_some() && entrypoint.is_empty();
    if is_emptied { (command, Vec::new()) } else { (entrypoint, command) }
}

/// The readiness probe, and a start-up probe if there is a start period.
fn probes(check: &HealthCheck, environment: &mut Environment) -> (Value, Option<Value>) {
    let shell = |script: String| vec!["/bin/sh".to_owned(), "-c".to_owned(), script];
    let command = match &check.test {
        Test::Exec(words) => words.iter().map(|word| literal(word)).collect(),
        // The kubelet does not fill secrets into a probe, so the shell has to.
        Test::Shell(script) if script.secret => {
            shell(format!("eval \"${}\"", environment.carry("HEALTHCHECK", script)))
        }
        Test::Shell(script) => shell(literal(&script.value)),
    };
    let timing = &check.timing;
    let probe = |period: u32, failures: u32| {
        json!({
            "exec": {"command": command},
            "periodSeconds": period,
            "timeoutSeconds": timing.timeout,
            "failureThreshold": failures,
        })
    };
    // The start-up probe only looks more often. It must never run out, as that kills the container.
    let startup = (timing.start_period > 0).then(|| probe(timing.start_interval, i32::MAX.unsigned_abs()));
    (probe(timing.interval, timing.retries), startup)
}

/// The Pod's volumes and the container's mounts. A claim is listed once, however often it is mounted.
fn volumes(service: &Service, claim_names: &BTreeMap<&str, String>) -> (Vec<Value>, Vec<Value>) {
    let mut volumes = Vec::new();
    let mut mounts = Vec::new();
    let mut claimed = BTreeMap::new();
    for (index, mount) in service.mounts.iter().enumerate() {
        let first = mount.volume_name().map_or(index, |volume| *claimed.entry(volume).or_insert(index));
        let name = format!("volume-{first}");
        if first == index {
            volumes.push(match &mount.source {
                Source::Named(volume) => {
                    json!({"name": name, "persistentVolumeClaim": {"claimName": claim_names[volume.as_str()]}})
                }
                Source::Scratch => json!({"name": name, "emptyDir": {}}),
                Source::Memory { bytes } => {
                    json!({"name": name, "emptyDir": {"medium": "Memory", "sizeLimit": memory(*bytes)}})
                }
            });
        }
        mounts.push(json!({
            "name": name,
            "mountPath": mount.target,
            "readOnly": mount.read_only.then_some(true),
            "subPath": mount.sub_path,
        }));
    }
    (volumes, mounts)
}

fn amounts(amounts: &Amounts) -> Value {
    let cpu = amounts.millicores.filter(|millicores| *millicores > 0).map(cpu_quantity);
    json!({"cpu": cpu, "memory": memory(amounts.bytes)})
}

fn memory(bytes: Option<u64>) -> Option<String> {
    bytes.filter(|bytes| *bytes > 0).map(memory_quantity)
}
