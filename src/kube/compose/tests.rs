use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Secret, Service};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

const SHOP: &str = include_str!("../../../examples/shop.compose.yaml");
const PASSWORD: &str = "hunter2$(x)";

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(512) }
}

pub fn variables(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn translate_with(compose: &str, password: &str, adjust: fn(&mut Input)) -> Result<Manifests, Vec<Refusal>> {
    let mut input = Input {
        name: "shop",
        namespace: "retail",
        compose,
        environment: &variables(&[("TAG", "1.30"), ("REGION", "eu"), ("PAIR", "A=b")]),
        secret_environment: &variables(&[("DB_PASSWORD", password)]),
        version: None,
        blue_green: false,
        live_version: None,
        always_pull: false,
        digest_key: "key",
    };
    adjust(&mut input);
    translate(&input)
}

fn accepted(compose: &str) -> Manifests {
    translate_with(compose, PASSWORD, |_| {}).unwrap()
}

fn refusals(compose: &str, adjust: fn(&mut Input)) -> Vec<String> {
    let refusals = translate_with(compose, PASSWORD, adjust).err().expect(compose);
    refusals.iter().map(Refusal::to_string).collect()
}

/// A file whose one service has `setting` on line 4.
fn web_with(setting: &str) -> String {
    format!("services:\n  web:\n    image: nginx\n    {setting}\nvolumes:\n  data:\n")
}

fn pod(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]
}

fn names<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    objects.into_iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect()
}

#[test]
fn the_example_becomes_objects_that_fit_the_kubernetes_schema() {
    fn round_trip<T: serde::Serialize + serde::de::DeserializeOwned>(object: &Value) -> Value {
        json!(serde_json::from_value::<T>(object.clone()).unwrap())
    }
    let manifests = accepted(SHOP);
    assert_eq!(
        names(manifests.objects()),
        ["shop-orders", "shop-secrets", "db", "web", "web-published", "shop-db", "shop-web"]
    );
    for object in manifests.objects() {
        let known_fields = match object["kind"].as_str().unwrap() {
            "Deployment" => round_trip::<Deployment>(object),
            "Service" => round_trip::<Service>(object),
            "Secret" => round_trip::<Secret>(object),
            _ => round_trip::<PersistentVolumeClaim>(object),
        };
        assert_eq!(&known_fields, object);
        assert_eq!(object["metadata"]["namespace"], "retail");
        assert_eq!(object["metadata"]["labels"][APPLICATION_LABEL], "shop");
    }
    assert_eq!(manifests.claims[0]["spec"]["resources"]["requests"]["storage"], "50Gi");
    assert_eq!(manifests.deployments[0]["spec"]["strategy"], json!({"type": "Recreate"}));
    assert_eq!(manifests.deployments[1]["spec"]["replicas"], 2);
    assert_eq!(manifests.services[0]["spec"]["clusterIP"], "None");
    assert_eq!(manifests.services[2]["spec"]["type"], "LoadBalancer");
    assert_eq!(
        manifests.services[2]["spec"]["ports"],
        json!([{"name": "tcp-80", "port": 80, "protocol": "TCP", "targetPort": 8080}])
    );
}

#[test]
fn settings_reach_the_container() {
    let cases = [
        ("command: echo 'a b' #c", "/args", json!(["echo", "a b"])),
        ("command: \"paint #fff\"", "/args", json!(["paint", "#fff"])),
        ("command: [sleep, 1.50, $$HOME, $$(date)]", "/args", json!(["sleep", "1.50", "$HOME", "$$(date)"])),
        ("entrypoint: /run -v", "/command", json!(["/run", "-v"])),
        ("entrypoint: []\n    command: ls -l", "/command", json!(["ls", "-l"])),
        (
            "environment: {V: 1.30, ON: yes}",
            "/env",
            json!([{"name": "ON", "value": "yes"}, {"name": "V", "value": "1.30"}]),
        ),
        ("environment: [REGION, PATH, HOME]", "/env", json!([{"name": "REGION", "value": "eu"}])),
        ("environment: [$PAIR, E=]", "/env", json!([{"name": "A", "value": "b"}, {"name": "E"}])),
        ("environment: ['${NONE:-A=b=c}']", "/env", json!([{"name": "A", "value": "b=c"}])),
        ("expose: [53/udp]", "/ports", json!([{"containerPort": 53, "protocol": "UDP"}])),
        (
            "cpus: 1.5\n    mem_limit: 1.5g",
            "/resources",
            json!({"limits": {"cpu": "1500m", "memory": "1536Mi"}}),
        ),
        ("cpus: 0\n    mem_reservation: 2048k", "/resources", json!({"requests": {"memory": "2Mi"}})),
        ("user: 1000:50", "/securityContext", json!({"runAsUser": 1000, "runAsGroup": 50})),
        ("cap_drop: [cap_chown]", "/securityContext/capabilities/drop", json!(["CHOWN"])),
        ("pull_policy: never", "/imagePullPolicy", json!("Never")),
        ("healthcheck: {test: [CMD, ok], start_period: 1m}", "/startupProbe/periodSeconds", json!(5)),
        (
            "healthcheck: {test: ok || exit 1, interval: 1m30s, timeout: 500ms}",
            "/readinessProbe",
            json!({
                "exec": {"command": ["/bin/sh", "-c", "ok || exit 1"]},
                "periodSeconds": 90, "timeoutSeconds": 1, "failureThreshold": 3,
            }),
        ),
    ];
    for (setting, pointer, expected) in cases {
        let manifests = accepted(&web_with(setting));
        let container = &pod(&manifests.deployments[0])["containers"][0];
        assert_eq!(container.pointer(pointer), Some(&expected), "{setting}");
    }
}

#[test]
fn a_scratch_volume_ends_with_its_pod() {
    let manifests =
        accepted(&web_with("volumes: [{type: volume, target: /cache, x-fleetwright: {scratch: true}}]"));
    assert_eq!(pod(&manifests.deployments[0])["volumes"][0]["emptyDir"], json!({}));
}

#[test]
fn short_and_long_forms_agree() {
    let cases = [
        ("ports: ['8080:80/udp']", "ports: [{target: 80, published: '8080', protocol: udp, mode: ingress}]"),
        ("volumes: ['data:/d:ro']", "volumes: [{type: volume, source: data, target: /d, read_only: true}]"),
        ("tmpfs: /run:size=1m", "volumes: [{type: tmpfs, target: /run, tmpfs: {size: 1048576}}]"),
        ("environment: [A=$TAG, DB_PASSWORD]", "environment: {A: $TAG, DB_PASSWORD: }"),
        ("labels: [a.b=c d]", "labels: {a.b: c d}"),
        ("command: a 'b c'", "command: [a, b c]"),
        ("scale: 3", "deploy: {replicas: '${N:-3}'}"),
        ("mem_limit: 1g", "deploy: {resources: {limits: {memory: 1024M}}}"),
        ("healthcheck: {test: ok}", "healthcheck: {test: [CMD-SHELL, ok]}"),
        ("healthcheck: {disable: true}", "healthcheck: {test: [NONE]}"),
        ("x-other-tool: {a: '${'}", "privileged: false"),
    ];
    for (short, long) in cases {
        assert!(accepted(&web_with(short)) == accepted(&web_with(long)), "{short}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_line() {
    let cases = [
        ("build: .", "build is not supported; push the image"),
        ("volumes: [/var/lib/mysql]", "its data would end with each Pod"),
        ("volumes: [{type: volume, target: /cache}]", "its data would end with each Pod"),
        ("env_file: /etc/environment", "env_file is not supported"),
        ("extends: {file: other.yaml}", "extends is not supported"),
        ("privileged: true", "no access to its host"),
        ("imgae: nginx", "imgae is unknown"),
        ("restart: 'no'", "can only be `always` or `unless-stopped`"),
        ("volumes: ['/etc:/host']", "volumes[0] mounts a path of the host"),
        ("volumes: ['./site:/site']", "mounts a path of the host"),
        ("volumes: [{type: bind, source: data, target: /d}]", "mounts a path of the host"),
        ("volumes: ['other:/d']", "top-level `volumes` lacks"),
        ("volumes: ['data:/d', {type: tmpfs, target: /d}]", "already mounted"),
        ("volumes: [{type: volume, source: data, target: /d, volume: {subpath: ../x}}]", "inside the volume"),
        ("ports: ['80:80', '80:81']", "ports[1] publishes a port that is already taken"),
        ("ports: [{target: 80, host_ip: 127.0.0.1}]", "use `expose`"),
        ("ports: 80", "must be a list"),
        ("deploy: {placement: {}}", "deploy.placement is not supported"),
        ("deploy: {replicas: -1}", "whole number"),
        ("mem_limit: lots", "a size such as"),
        ("healthcheck: {interval: 5s}", "needs a `test`"),
        ("healthcheck: {test: [curl]}", "`CMD` or `CMD-SHELL`"),
        ("depends_on: [db]", "does not exist"),
        ("depends_on: [web]", "depend on each other"),
        ("user: nginx", "must be numeric"),
        ("command: echo 'a", "unclosed quote"),
        ("command: ${NEEDED:?ask ops}", "needs a value for NEEDED: ask ops"),
        ("working_dir: /$DB_PASSWORD", "would reveal a secret"),
        ("labels: [a=$DB_PASSWORD]", "would reveal a secret"),
        ("environment: [$DB_PASSWORD=a]", "would reveal a secret"),
        ("environment: [$DB_PASSWORD]", "would reveal a secret"),
        ("healthcheck: {test: [CMD, $DB_PASSWORD]}", "only in the `CMD-SHELL` form"),
        ("image: twice", "duplicate key"),
    ];
    for (setting, reason) in cases {
        let found = refusals(&web_with(setting), |_| {});
        assert!(found.len() == 1 && found[0].starts_with("line 4: "), "{setting}: {found:?}");
        assert!(found[0].contains(reason) && !found[0].contains("hunter2"), "{setting}: {found:?}");
    }
}

#[test]
fn faults_of_a_whole_service_or_file_are_refused() {
    let cases = [
        ("# nothing", "the Compose file is empty"),
        ("version: '3'", "line 1: the Compose file needs at least one entry"),
        ("services: {a: {image: a}}\n---\nb: c", "line 3: a Compose file is one YAML document"),
        ("services: {my_db: {image: a}}", "services.my_db becomes a host name"),
        ("services: {a: }", "needs an `image`"),
        ("services: {a: {image: 'a:$NONE'}}", "is a variable not set?"),
        ("services: {a: {image: a, command: []}}", "only if the other is set"),
        ("services: {a: {image: a, scale: 1, deploy: {replicas: 2}}}", "contradicts"),
        ("services: {a: {image: a, mem_limit: 1m, mem_reservation: 2m}}", "more than its limit"),
        ("services: {a: {image: a, ports: [80]}, a-published: {image: a}}", "two Services"),
    ];
    for (compose, reason) in cases {
        let found = refusals(compose, |_| {});
        assert!(found.len() == 1 && found[0].contains(reason), "{compose}: {found:?}");
    }
}

#[test]
fn every_refusal_is_reported_at_once_in_order() {
    let compose = "include: [a.yaml]\nservices:\n  a:\n    build: .\n    ports:\n      - x\n      - y\n";
    let lines: Vec<_> = refusals(compose, |_| {}).iter().map(|refusal| refusal[..6].to_owned()).collect();
    assert_eq!(lines, ["line 1", "line 4", "line 6", "line 7"]);
}

#[test]
fn the_servers_own_variables_are_unset_and_warned_of() {
    let manifests = accepted(&web_with("command: [\"<$PATH>\"]"));
    assert_eq!(pod(&manifests.deployments[0])["containers"][0]["args"], json!(["<>"]));
    assert_eq!(
        manifests.warnings[0].to_string(),
        "line 4: services.web.command[0] uses PATH, which is not set and counts as empty"
    );
}

#[test]
fn secrets_appear_only_in_the_secret_and_a_change_restarts_their_users() {
    let compose = "
services:
  cache:
    image: redis
    command: [redis-server, --requirepass, $DB_PASSWORD]
    environment: [URL=redis://:$DB_PASSWORD@cache]
    healthcheck: {test: redis-cli -a '$DB_PASSWORD' ping}
  web: {image: nginx}";
    let manifests = accepted(compose);
    let data = manifests.secret.as_ref().unwrap()["data"].as_object().unwrap();
    let decode =
        |value: &Value| String::from_utf8(BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap()).unwrap();
    assert_eq!(
        data.iter().map(|(key, value)| (key.as_str(), decode(value))).collect::<Vec<_>>(),
        [
            ("cache.FLEETWRIGHT_COMPOSE_COMMAND_2", PASSWORD.to_owned()),
            ("cache.FLEETWRIGHT_COMPOSE_HEALTHCHECK", format!("redis-cli -a '{PASSWORD}' ping")),
            ("cache.URL", format!("redis://:{PASSWORD}@cache")),
        ]
    );
    assert!(manifests.objects().all(|object| !object.to_string().contains("hunter2")));
    let container = &pod(&manifests.deployments[0])["containers"][0];
    assert_eq!(
        container["args"],
        json!(["redis-server", "--requirepass", "$(FLEETWRIGHT_COMPOSE_COMMAND_2)"])
    );
    assert_eq!(
        container["env"][2]["valueFrom"]["secretKeyRef"],
        json!({"name": "shop-secrets", "key": "cache.URL"})
    );

    let rotated = translate_with(compose, "other", |_| {}).unwrap();
    assert_ne!(rotated.deployments[0], manifests.deployments[0]);
    assert_eq!(rotated.deployments[1], manifests.deployments[1]);
}

#[test]
fn pods_that_share_a_disk_share_a_node() {
    let compose = "
services:
  a: {image: a, volumes: ['shared:/one', 'shared:/two']}
  b: {image: b, volumes: ['shared:/d']}
  c: {image: c, volumes: ['old_data:/d']}
volumes:
  shared:
  old_data: {external: true, name: legacy}";
    let manifests = accepted(compose);
    let pinned: Vec<_> =
        manifests.deployments.iter().map(|each| pod(each).get("affinity").is_some()).collect();
    assert_eq!(pinned, [true, true, false]);
    assert_eq!(names(&manifests.claims), ["shop-shared"]);
    assert_eq!(pod(&manifests.deployments[0])["volumes"].as_array().unwrap().len(), 1);
    assert_eq!(pod(&manifests.deployments[2])["volumes"][0]["persistentVolumeClaim"]["claimName"], "legacy");
}

#[test]
fn a_rolling_version_pulls_again_into_the_same_deployment() {
    let compose = web_with("pull_policy: missing");
    let old = accepted(&compose).deployments.remove(0);
    let pull_again = |input: &mut Input| (input.version, input.always_pull) = (Some("2"), true);
    let new = translate_with(&compose, PASSWORD, pull_again).unwrap().deployments.remove(0);
    assert_eq!(names([&new]), names([&old]));
    assert_eq!(new["spec"]["selector"], old["spec"]["selector"]);
    assert_eq!(new["spec"]["template"]["metadata"]["labels"][VERSION_LABEL], "2");
    assert_eq!(pod(&new)["containers"][0]["imagePullPolicy"], "Always");
}

#[test]
fn blue_green_versions_coexist_and_stable_services_select_the_live_one() {
    fn stage(input: &mut Input, version: &'static str, live: Option<&'static str>) {
        (input.blue_green, input.version, input.live_version) = (true, Some(version), live);
    }
    let compose = "services: {web: {image: nginx, ports: [80], environment: [DB_PASSWORD]}}";
    let first = translate_with(compose, PASSWORD, |input| stage(input, "1.0", None)).unwrap();
    let standby = translate_with(compose, PASSWORD, |input| stage(input, "1-0", Some("1.0"))).unwrap();
    let switched = translate_with(compose, PASSWORD, |input| stage(input, "1-0", Some("1-0"))).unwrap();

    let shared: Vec<_> =
        names(first.objects()).into_iter().filter(|name| names(standby.objects()).contains(name)).collect();
    assert_eq!(shared, ["web", "web-published"]);
    assert_eq!(standby.services, first.services);
    assert_eq!(standby.deployments, switched.deployments);
    let pods = &standby.deployments[0]["spec"]["template"]["metadata"]["labels"];
    assert_eq!(&standby.previews[0]["spec"]["selector"], pods);
    assert!(standby.services.iter().all(|service| &service["spec"]["selector"] != pods));
    assert!(switched.services.iter().all(|service| &service["spec"]["selector"] == pods));

    assert!(refusals(SHOP, |input| stage(input, "1", None))[0].contains("two versions at once"));
    assert!(refusals(compose, |input| stage(input, "1 0", None))[0].starts_with("`version` must be"));
    assert_eq!(refusals(compose, |input| input.blue_green = true), ["blue_green needs a `version`"]);
}
