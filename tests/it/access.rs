//! Who may call what. Every route of the OpenAPI document must have its case here.

use serde_json::{Value, json};

use crate::support::{Api, Reply, Service, World, eventually, names, small_cluster};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Needs {
    AnyToken,
    Viewer,
    Editor,
    Admin,
    InstanceAdmin,
}

/// By operation id. `*` stands for each kind that lives in a cloud.
const CASES: &[(Needs, &str)] = &[
    (Needs::AnyToken, "list_projects list_all_clusters list_providers get_summary"),
    (
        Needs::Viewer,
        "list_*s list_project_*s get_* list_*_revisions list_events export list_machines list_addon_templates",
    ),
    (
        Needs::Viewer,
        "get_project list_project_revisions list_accounts get_account list_account_revisions get_catalog",
    ),
    (Needs::Editor, "create_* put_* patch_* delete_* reconcile_* apply plan discover create_kubeconfig"),
    (Needs::Admin, "put_project patch_project create_account put_account patch_account delete_account"),
    (Needs::Admin, "list_tokens create_token get_token delete_token"),
    (Needs::Viewer, "list_rollouts get_rollout list_rollout_revisions"),
    (Needs::Editor, "create_rollout put_rollout patch_rollout delete_rollout"),
    (Needs::InstanceAdmin, "create_project delete_project"),
];

fn needs(operation: &str) -> Needs {
    let kinds = ["cluster", "node_pool", "node", "addon", "namespace", "volume_claim", "application"];
    let covers = |pattern: &str| kinds.iter().any(|kind| pattern.replace('*', kind) == operation);
    let case = CASES.iter().find(|(_, patterns)| patterns.split(' ').any(covers));
    case.unwrap_or_else(|| panic!("{operation} has no authorisation case")).0
}

#[tokio::test]
async fn every_route_turns_away_no_token_a_stranger_and_too_low_a_role() {
    let world = World::api_only(&[]).await;
    world.api.put("/v1/projects/other", &json!({})).await.expect(201);
    let stranger = world.api_as("other", "admin").await;
    let mut members = Vec::new();
    for (has, role) in [(Needs::Viewer, "viewer"), (Needs::Editor, "editor"), (Needs::Admin, "admin")] {
        members.push((has, world.api_as("shop", role).await));
    }
    let document = world.api.get("/openapi.json").await.expect(200);

    for (template, operations) in
        document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.starts_with("/v1"))
    {
        let segments = template.split('/').map(|segment| match segment {
            "{project}" => "shop",
            _ if segment.starts_with('{') => "nothing",
            _ => segment,
        });
        let path = segments.collect::<Vec<_>>().join("/");
        for (method, operation) in operations.as_object().unwrap() {
            let (id, method) = (operation["operationId"].as_str().unwrap(), method.to_uppercase());
            let call = async |api: &Api| Reply::to(api.request(method.parse().unwrap(), &path)).await;
            for token in ["", "fw_unknown"] {
                assert_eq!(call(&Api { token: token.into(), ..stranger.clone() }).await.status, 401, "{id}");
            }
            if template.contains("{project}") {
                assert_eq!(call(&stranger).await.expect(404)["detail"], "there is no project shop", "{id}");
            }
            for (has, api) in &members {
                let reply = call(api).await;
                assert_eq!(reply.status == 403, *has < needs(id), "{id} as {has:?}: {reply:?}");
                assert!(reply.status != 401 && reply.status < 500, "{id} as {has:?}: {reply:?}");
            }
        }
    }
}

#[tokio::test]
async fn lists_across_projects_show_only_the_callers_own() {
    let world = World::api_only(&["ionos"]).await;
    world.api.apply(&[small_cluster("ours")]).await.expect(200);
    world.api.put("/v1/projects/other", &json!({})).await.expect(201);
    let stranger = world.api_as("other", "admin").await;

    assert_eq!(names(&world.api.get("/v1/clusters").await.expect(200)["items"]), ["ours"]);
    assert_eq!(world.api.get("/v1/summary").await.expect(200)["by_provider"], json!({"ionos": 1}));
    assert_eq!(stranger.get("/v1/clusters").await.expect(200)["items"], json!([]));
    assert_eq!(stranger.get("/v1/summary").await.expect(200)["clusters"], 0);
    assert_eq!(names(&stranger.get("/v1/projects").await.expect(200)["items"]), ["other"]);
}

#[tokio::test]
async fn accounts_need_an_admin_even_in_an_apply_and_endpoints_the_instance_admin() {
    let world = World::api_only(&["ionos"]).await;
    let (editor, admin) = (world.api_as("shop", "editor").await, world.api_as("shop", "admin").await);
    let account = json!({"kind": "Account", "name": "second", "spec": world.manifest["accounts"]["ionos"]});

    editor.apply(std::slice::from_ref(&account)).await.expect(403);
    admin.apply(&[account]).await.expect(403);
    admin.patch("accounts/ionos", json!({"spec": {"endpoint": "http://127.0.0.1:1"}})).await.expect(403);
    admin.patch("accounts/ionos", json!({"spec": {"rate_limit": {"reads_per_second": 2}}})).await.expect(200);
}

#[tokio::test]
async fn a_revoked_or_expired_token_stops_working_on_every_replica_and_stream() {
    let world = World::api_only(&[]).await;
    let (replica, here) = (Service::start(&world.setup), world.api_as("shop", "viewer").await);
    let there = Api { url: replica.url.clone(), ..here.clone() };
    let stream = there
        .request(reqwest::Method::GET, "events")
        .header("accept", "text/event-stream")
        .send()
        .await
        .unwrap();
    assert_eq!(world.api.get("tokens/viewer").await.expect(200).get("token"), None::<&Value>);

    world.api.delete("tokens/viewer").await.expect(204);
    here.get("clusters").await.expect(401);
    stream.text().await.expect("the stream ends");
    let brief = world
        .api
        .post("tokens", &json!({"name": "brief", "role": "viewer", "expires_in": "200ms"}))
        .await
        .expect(201);
    for api in [there, Api { token: brief["token"].as_str().unwrap().into(), ..here }] {
        eventually("a 401", async || {
            Some(api.get("clusters").await.status).filter(|status| *status == 401).ok_or("a 200".into())
        })
        .await;
    }
}
