//! Secret fields go in and never come out, even when a cloud quotes them back.

use base64::{Engine, engine::general_purpose::STANDARD};
use fleetwright::model::json;
use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, Site, documents, items, merged, path_of};

const PASSWORD: &str = "Pl4nted-pass_W0rd";
const ADDON_SECRET: &str = "planted-addon-secret";

on_clouds!([alibaba, tencent, huawei] planted_secrets_show_nowhere, "LOG" = "trace");
// One has a client certificate, the other a token.
on_clouds!([alibaba, ionos] a_kubeconfig_shows_only_in_its_own_reply, "LOG" = "trace");

async fn planted_secrets_show_nowhere(site: Site) {
    let addon = match site.provider {
        "alibaba" => "logtail-ds",
        "tencent" => "tcr",
        _ => "metrics-server",
    };
    let pool = with_password(&site, PASSWORD);
    let secret_values = json!({"custom": {"key": ADDON_SECRET}});
    let addon =
        json!({"kind": "Addon", "cluster": "shop", "name": addon, "spec": {"secret_values": secret_values}});

    let mut shown = build_despite_echoes(&site, &pool, &addon).await;
    shown.push(let_the_secret_drift(&site, &addon).await);
    let changed = with_password(&site, &format!("{PASSWORD}2"));
    shown.push(site.post("plan", &json!({"resources": [changed, addon]})).await.expect(200));
    let misshapen = json!({"spec": {"machine": {"login": {"password": [PASSWORD]}}}});
    shown.push(site.patch(POOL, misshapen).await.expect(422));
    assert_hidden(&site, shown, &[PASSWORD, ADDON_SECRET]).await;
}

async fn a_kubeconfig_shows_only_in_its_own_reply(site: Site) {
    let namespace = json!({"kind": "Namespace", "cluster": "shop", "name": "web"});
    site.apply(&[site.cluster.clone(), site.pool.clone(), namespace]).await.expect(200);
    site.ready(CLUSTER).await;
    let reply = site.post(&format!("{CLUSTER}/kubeconfig"), &json!({})).await.expect(200);
    let user = &documents(reply["kubeconfig"].as_str().unwrap())[0]["users"][0]["user"];
    let secret = json::text(user, "/client-key-data").or(json::text(user, "/token")).unwrap();

    let plan = site.post("plan", &site.get("export").await.expect(200)).await.expect(200);
    assert_hidden(&site, vec![plan], &[secret]).await;
}

fn with_password(site: &Site, password: &str) -> Value {
    merged(&site.pool, json!({"spec": {"machine": {"login": {"key_pair": null, "password": password}}}}))
}

/// The cloud first refuses both creates with an error that quotes the request. Gives the replies.
async fn build_despite_echoes(site: &Site, pool: &Value, addon: &Value) -> Vec<Value> {
    let batch = json!({"resources": [site.cluster, pool, addon]});
    let mut shown = vec![site.post("plan", &batch).await.expect(200)];
    for kind in ["pool", "addon"] {
        site.cloud.fault(json!({"effect": "echo", "on": {"action": "create", "kind": kind}})).await;
    }
    shown.push(site.post("apply", &batch).await.expect(200));
    for document in [pool, addon] {
        shown.push(site.status_with(&path_of(document), "reason", "cloud_rejected").await);
    }
    site.cloud.heal().await;
    for document in [pool, addon] {
        site.status_with(&path_of(document), "phase", "ready").await;
    }
    shown
}

/// Gives the status that reports the drift.
async fn let_the_secret_drift(site: &Site, addon: &Value) -> Value {
    let (path, installed) = (path_of(addon), site.cloud.cluster().await["addons"].take());
    assert!(installed.to_string().contains(ADDON_SECRET), "the cloud has the secret: {installed}");
    site.patch(&path, json!({"policy": {"on_drift": "report"}})).await.expect(200);
    site.ready(&path).await;
    let ours = items(&installed).iter().find(|each| each["name"] == addon["name"]).unwrap();
    site.cloud.tamper(ours, json!({"values": {"custom": {"key": format!("{ADDON_SECRET}-changed")}}})).await;
    let status = site.status_with(&path, "phase", "drifted").await;
    assert_eq!(status["drift"][0]["observed"], "(secret)");
    status
}

/// Looks everywhere for the `planted` secrets, and for the account's key and the tokens.
async fn assert_hidden(site: &Site, mut shown: Vec<Value>, planted: &[&str]) {
    let token = site.world.api_as("shop", "viewer").await.token;
    shown.push(site.delete(&format!("{CLUSTER}?cascade=true&dry_run=true")).await.expect(202));
    let revisions = [format!("{POOL}/revisions"), format!("accounts/{}/revisions", site.provider)];
    let lists = "export accounts tokens clusters node-pools addons events?limit=500 /metrics";
    for path in lists.split(' ').chain(revisions.iter().map(String::as_str)) {
        shown.push(site.get(path).await.expect(200));
    }
    let credentials = &site.world.manifest["accounts"][site.provider]["credentials"];
    let key = json::text(credentials, "/secret_access_key").or(json::text(credentials, "/token")).unwrap();

    let places = [
        ("replies", json!(shown).to_string()),
        ("the database", site.world.dump().await),
        ("the log", site.world.service.process.log()),
    ];
    for (place, text) in places {
        for secret in [planted, &[key, &token, &site.token]].concat() {
            let spellings = [secret.into(), STANDARD.encode(secret), hex::encode(secret)];
            let leak = spellings.iter().find_map(|spelling| text.find(spelling));
            let before = leak.map(|at| &text[text.floor_char_boundary(at.saturating_sub(200))..at]);
            assert_eq!(before, None, "{secret} is in {place} on {}", site.provider);
        }
    }
}
