//! The ways in: credentials, counting, faults and the stand-in.

use k8s_openapi::api::core::v1::{Namespace, Node};
use kube::api::{ListParams, Patch, PatchParams};
use kube::config::Kubeconfig;
use kube::{Api, Client, Config};

use super::*;
use crate::sandbox::keys::{hmac_sha256, sha256_hex};

const TEAM: &str = "/api/v1/namespaces/team";
const CCE_REGION: &str = "eu-de";

impl Fixture {
    fn account(&self) -> Value {
        self.sandbox.manifest()["accounts"][self.cloud].clone()
    }

    async fn ionos_kubeconfig(&self, cluster: &Value) -> Value {
        let account = self.account();
        let url =
            format!("{}/cloudapi/v6/k8s/{}/kubeconfig", account["endpoint"].text(), cluster["id"].text());
        let request = self.http.get(url).bearer_auth(account["credentials"]["token"].text());
        send(request.header("accept", "application/json")).await.1
    }

    /// Signed as CCE asks, for a path that needs no escaping.
    fn cce_request(&self, method: Method, path: &str, body: &str) -> reqwest::RequestBuilder {
        let account = self.account();
        let (endpoint, key) = (account["endpoint"].text(), &account["credentials"]);
        let date = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ").to_string();
        let headers = format!("host:{}\nx-sdk-date:{date}\n", endpoint.trim_start_matches("http://"));
        let canonical = format!("{method}\n{path}/\n\n{headers}\nhost;x-sdk-date\n{}", sha256_hex(body));
        let signed = format!("SDK-HMAC-SHA256\n{date}\n{}", sha256_hex(&canonical));
        let signature = hex::encode(hmac_sha256(key["secret_access_key"].text().as_bytes(), &signed));
        let id = key["access_key_id"].text();
        let authorization =
            format!("SDK-HMAC-SHA256 Access={id}, SignedHeaders=host;x-sdk-date, Signature={signature}");
        self.http
            .request(method, format!("{endpoint}{path}"))
            .header("authorization", authorization)
            .header("x-sdk-date", date)
            .header("x-project-id", account["project_ids"][CCE_REGION].text())
            .header("content-type", "application/json")
            .body(body.to_owned())
    }

    async fn cce_kubeconfig(&self, cluster: &Value) -> Value {
        let project = &self.account()["project_ids"][CCE_REGION];
        let path =
            format!("/api/v3/projects/{}/clusters/{}/clustercert", project.text(), cluster["id"].text());
        send(self.cce_request(Method::POST, &path, r#"{"duration": 1}"#)).await.1
    }

    async fn client(&self) -> Client {
        connect(&self.ionos_kubeconfig(&self.cluster).await).await
    }

    async fn inject(&self, effect: &str) {
        let fault = json!({"effect": effect, "on": {"kind": "kubernetes"}});
        assert_eq!(self.control(Method::POST, "/faults", &fault).await.0, 201);
    }

    async fn clear_faults(&self) {
        self.control(Method::DELETE, "/faults", &json!({})).await;
    }

    async fn has_team(&self) -> bool {
        self.get(TEAM).await["kind"] == "Namespace"
    }
}

async fn connect(kubeconfig: &Value) -> Client {
    let file = Kubeconfig::from_yaml(&kubeconfig.to_string()).unwrap();
    let mut config = Config::from_custom_kubeconfig(file, &Default::default()).await.unwrap();
    (config.default_retry, config.proxy_url) = (false, None);
    Client::try_from(config).unwrap()
}

/// The number of nodes, or the status that refused them.
async fn count_nodes(client: Client) -> Result<usize, Option<u16>> {
    Api::<Node>::all(client)
        .list(&ListParams::default())
        .await
        .map(|list| list.items.len())
        .map_err(status_of)
}

async fn apply_team(client: Client) -> Result<(), Option<u16>> {
    let team = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}});
    let outcome =
        Api::<Namespace>::all(client).patch("team", &PatchParams::apply("test"), &Patch::Apply(team)).await;
    outcome.map(drop).map_err(status_of)
}

fn status_of(error: kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

#[tokio::test]
async fn a_kubeconfig_opens_its_own_cluster_and_no_other() {
    let fixture = Fixture::new().await;
    let mut kubeconfig = fixture.ionos_kubeconfig(&fixture.cluster).await;
    let client = connect(&kubeconfig).await;
    assert_eq!(
        client.apiserver_version().await.unwrap().git_version,
        format!("v{}", fixture.cluster["version"].text())
    );
    let name = fixture.cluster["nodes"][0]["name"].text();
    let cordoned = Api::<Node>::all(client.clone()).cordon(name).await.unwrap();
    assert_eq!(cordoned.spec.unwrap().unschedulable, Some(true));

    let other = fixture.ionos_kubeconfig(&fixture.add_cluster("second", "de/fra").await).await;
    for user in [other["users"][0]["user"].clone(), json!({})] {
        kubeconfig["users"][0]["user"] = user;
        assert_eq!(count_nodes(connect(&kubeconfig).await).await, Err(Some(401)));
    }
    fixture.control(Method::DELETE, &format!("/objects/{}", fixture.cluster["id"].text()), &json!({})).await;
    assert_eq!(count_nodes(client).await, Err(Some(503)));
}

#[tokio::test]
async fn a_client_certificate_opens_its_own_cluster_and_no_other() {
    let fixture = Fixture::on("otc", CCE_REGION, instant()).await;
    let mut kubeconfig = fixture.cce_kubeconfig(&fixture.cluster).await;
    kubeconfig["current-context"] = "internal".into();
    assert_eq!(count_nodes(connect(&kubeconfig).await).await, Ok(2));

    let other = fixture.add_cluster("second", CCE_REGION).await;
    kubeconfig["users"] = fixture.cce_kubeconfig(&other).await["users"].clone();
    assert_eq!(count_nodes(connect(&kubeconfig).await).await, Err(Some(401)));
}

#[tokio::test]
async fn cce_relays_signed_requests() {
    let fixture = Fixture::on("otc", CCE_REGION, instant()).await;
    let create = |cluster: &str| {
        let request =
            fixture.cce_request(Method::POST, "/api/v1/namespaces", r#"{"metadata": {"name": "team"}}"#);
        request.header("x-cluster-id", cluster)
    };
    let id = fixture.cluster["id"].text();
    assert_eq!(send(create(id).body("not what was signed")).await.0, 401);
    assert_eq!(send(create("no-such-cluster")).await.0, 404);
    assert!(!fixture.has_team().await);

    assert_eq!(send(create(id)).await.0, 201);
    assert!(fixture.has_team().await);
    assert_eq!(send(create(id)).await.1["reason"], "AlreadyExists");
}

#[tokio::test]
async fn calls_are_counted_unless_they_come_through_the_control_api() {
    let fixture = Fixture::new().await;
    let client = fixture.client().await;
    assert_eq!(count_nodes(client.clone()).await, Ok(2));
    apply_team(client).await.unwrap();
    assert!(fixture.has_team().await);

    let (_, calls) = fixture.control(Method::GET, "/calls", &json!({})).await;
    assert_eq!([&calls["reads"], &calls["writes"], &calls["operations"]["kubernetes:list:nodes"]], [2, 1, 1]);
    let (_, requests) = fixture.control(Method::GET, "/requests?after=2", &json!({})).await;
    let write = &requests["items"][0];
    assert_eq!([&write["kind"], &write["operation"]], ["kubernetes", "kubernetes:apply:namespaces"]);
}

#[tokio::test]
async fn faults_decide_the_answer_and_whether_a_write_happens() {
    // The effect, the answer, and whether the namespace exists before and after the faults are cleared.
    let cases = [
        ("server_error", Err(Some(500)), [false, false]),
        ("throttle", Err(Some(429)), [false, false]),
        ("deny", Err(Some(401)), [false, false]),
        ("lose_reply", Err(Some(500)), [true, true]),
        ("garble", Err(None), [true, true]),
        ("late", Err(Some(500)), [false, true]),
        ("ignore", Ok(()), [false, false]),
    ];
    for (effect, answer, exists) in cases {
        let fixture = Fixture::new().await;
        fixture.inject(effect).await;
        assert_eq!(apply_team(fixture.client().await).await, answer, "{effect}");
        let before = fixture.has_team().await;
        fixture.clear_faults().await;
        assert_eq!([before, fixture.has_team().await], exists, "{effect}");
    }
}

#[tokio::test]
async fn faults_bend_lists_and_hold_requests_and_controllers() {
    let fixture = Fixture::new().await;
    let client = fixture.client().await;
    for (effect, count) in [("hide", 0), ("partial", 1), ("stall", 2)] {
        fixture.clear_faults().await;
        fixture.inject(effect).await;
        assert_eq!(count_nodes(client.clone()).await, Ok(count), "{effect}");
    }
    fixture.apply(CLAIM, claim(None, "1Gi")).await;
    assert_eq!(fixture.get(CLAIM).await["status"]["phase"], "Pending");
    fixture.clear_faults().await;
    assert_eq!(fixture.get(CLAIM).await["status"]["phase"], "Bound");

    fixture.inject("hang_after").await;
    let held = tokio::spawn(apply_team(client));
    while !fixture.has_team().await {
        assert!(!held.is_finished());
    }
    assert!(!held.is_finished());
    fixture.clear_faults().await;
    assert_eq!(held.await.unwrap(), Ok(()));
}

#[tokio::test]
async fn another_api_server_can_stand_in() {
    let real = Fixture::new().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, real.ionos_kubeconfig(&real.cluster).await.to_string()).unwrap();
    let options = Options { kubeconfig: Some(file.path().into()), ..instant() };
    let fixture = Fixture::on("ionos", "de/fra", options).await;

    apply_team(fixture.client().await).await.unwrap();
    assert!(real.has_team().await);
    assert_eq!(fixture.names("/api/v1/nodes").await, real.names("/api/v1/nodes").await);
    real.inject("throttle").await;
    assert_eq!(count_nodes(fixture.client().await).await, Err(Some(429)));
}
