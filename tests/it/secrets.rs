//! Secret fields go in and never come out, even when a cloud quotes them back.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

use crate::support::{CLUSTER, POOL, Setup, Site, items, merged};

const PASSWORD: &str = "Pl4nted-pass_W0rd";
const ADDON_SECRET: &str = "planted-addon-secret";

#[tokio::test]
async fn planted_secrets_show_nowhere() {
    for (provider, addon) in [("alibaba", "logtail-ds"), ("tencent", "tcr"), ("huawei", "metrics-server")] {
        let site = Site::with(provider, Setup::default().with("LOG", "trace")).await;
        let pool = merged(
            &site.pool,
            json!({"spec": {"machine": {"login": {"key_pair": null, "password": PASSWORD}}}}),
        );
        let addon = json!({"kind": "Addon", "cluster": "shop", "name": addon, "spec": {"secret_values": {"custom": {"key": ADDON_SECRET}}}});
        let (addon_path, documents) =
            (crate::support::path_of(&addon), json!({"resources": [site.cluster, pool, addon]}));
        let mut shown = vec![site.post("plan", &documents).await.expect(200)];

        for kind in ["pool", "addon"] {
            site.cloud.fault(json!({"effect": "echo", "on": {"action": "create", "kind": kind}})).await;
        }
        shown.push(site.post("apply", &documents).await.expect(200));
        for path in [POOL, &addon_path] {
            shown.push(site.status_with(path, "reason", "cloud_rejected").await);
        }
        site.cloud.heal().await;
        for path in [POOL, &addon_path] {
            site.status_with(path, "phase", "ready").await;
        }
        let installed = site.cloud.cluster().await["addons"].take();
        assert!(installed.to_string().contains(ADDON_SECRET), "the cloud has the secret: {installed}");
        let ours = items(&installed).iter().find(|each| each["name"] == addon["name"]).unwrap();
        site.patch(&addon_path, json!({"policy": {"on_drift": "report"}})).await.expect(200);
        site.ready(&addon_path).await;
        site.cloud
            .tamper(ours, json!({"values": {"custom": {"key": format!("{ADDON_SECRET}-changed")}}}))
            .await;
        assert_eq!(
            site.status_with(&addon_path, "phase", "drifted").await["drift"][0]["observed"],
            "(secret)"
        );

        let changed =
            merged(&pool, json!({"spec": {"machine": {"login": {"password": format!("{PASSWORD}2")}}}}));
        shown.push(site.post("plan", &json!({"resources": [changed, addon]})).await.expect(200));
        shown.push(
            site.patch(POOL, json!({"spec": {"machine": {"login": {"password": [PASSWORD]}}}}))
                .await
                .expect(422),
        );
        shown.push(site.delete(&format!("{CLUSTER}?cascade=true&dry_run=true")).await.expect(202));
        let revisions = [format!("{POOL}/revisions"), format!("accounts/{provider}/revisions")];
        for path in
            ["export", "accounts", "node-pools", "addons", "events?limit=500", &revisions[0], &revisions[1]]
        {
            shown.push(site.get(path).await.expect(200));
        }
        let token = site.world.api_as("shop", "viewer").await.token;

        let dump = "SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), false, false, '')::text, '') FROM pg_tables WHERE schemaname = 'public'";
        let database: String =
            sqlx::query_scalar(dump).fetch_one(&mut site.world.database().await).await.unwrap();
        let key =
            site.world.manifest["accounts"][provider]["credentials"]["secret_access_key"].as_str().unwrap();
        for (place, text) in [
            ("replies", json!(shown).to_string()),
            ("the database", database),
            ("the log", site.world.service.process.log()),
        ] {
            for secret in [PASSWORD, ADDON_SECRET, key, &token, &site.token] {
                let leak = text
                    .find(secret)
                    .or(text.find(&STANDARD.encode(secret)))
                    .or(text.find(&hex::encode(secret)));
                assert_eq!(
                    leak.map(|at| &text[text.floor_char_boundary(at.saturating_sub(200))..at]),
                    None,
                    "{secret} is in {place} on {provider}"
                );
            }
        }
    }
}
