//! What the API server does by itself.

use super::*;

const TEAM: &str = "/api/v1/namespaces/team";

#[tokio::test]
async fn apply_removes_only_what_its_manager_alone_owned() {
    let cluster = Fixture::new().await;
    cluster.apply_as("a", TEAM, namespace(json!({"own": "1", "shared": "1", "kept": "1"}))).await;
    cluster.apply_as("b", TEAM, namespace(json!({"shared": "1", "foreign": "1"}))).await;

    let (_, object) = cluster.apply_as("a", TEAM, namespace(json!({"kept": "1"}))).await;
    let labels = json!({"kept": "1", "shared": "1", "foreign": "1", "kubernetes.io/metadata.name": "team"});
    assert_eq!(object["metadata"]["labels"], labels);
    let owned = &object["metadata"]["managedFields"][0];
    assert_eq!((owned["manager"].text(), owned["operation"].text()), ("a", "Apply"));
    assert_eq!(owned["fieldsV1"], json!({"f:metadata": {"f:labels": {"f:kept": {}}}}));
    assert_eq!(cluster.apply_as("a", TEAM, namespace(json!({"kept": "1"}))).await, (200, object));
}

#[tokio::test]
async fn a_patch_takes_a_field_over_and_only_force_takes_it_back() {
    let cluster = Fixture::new().await;
    let wanted = namespace(json!({"tier": "gold"}));
    assert_eq!(cluster.apply_as("a", TEAM, wanted.clone()).await.0, 201);
    cluster
        .patch(&format!("{TEAM}?fieldManager=person"), json!({"metadata": {"labels": {"tier": "tin"}}}))
        .await;

    let (status, refusal) = cluster.apply_as("a", TEAM, wanted.clone()).await;
    assert_eq!((status, refusal["details"]["causes"][0]["field"].text()), (409, ".metadata.labels.tier"));
    let (_, object) = cluster.apply_as("a&force=true", TEAM, wanted).await;
    assert_eq!(object["metadata"]["labels"]["tier"], "gold");
    assert_eq!(object["metadata"]["managedFields"].items().len(), 1);
}

#[tokio::test]
async fn items_of_a_list_are_owned_one_by_one() {
    let cluster = Fixture::new().await;
    let with_variables = |names: &[&str]| {
        let mut pod = running("nginx:1");
        pod["containers"][0]["env"] = names.iter().map(|name| json!({"name": name, "value": "1"})).collect();
        deployment(1, pod)
    };
    cluster.apply_as("a", WEB, with_variables(&["OLD", "KEPT"])).await;
    cluster.apply_as("b", WEB, with_variables(&["FOREIGN"])).await;
    let (_, object) = cluster.apply_as("a", WEB, with_variables(&["KEPT"])).await;
    let variables = &object["spec"]["template"]["spec"]["containers"][0]["env"];
    let mut names: Vec<_> = variables.items().iter().map(|variable| variable["name"].text()).collect();
    names.sort_unstable();
    assert_eq!(names, ["FOREIGN", "KEPT"]);
    assert_eq!(object["metadata"]["generation"], 3);
}

#[tokio::test]
async fn lists_select_and_page() {
    let cluster = Fixture::new().await;
    for (name, labels) in
        [("a", json!({"tier": "1"})), ("b", json!({"tier": "2", "canary": ""})), ("c", json!({}))]
    {
        cluster.apply(&format!("/api/v1/namespaces/{name}"), namespace(json!({}))).await;
        let secret = json!({"metadata": {"name": name, "labels": labels}, "stringData": {"k": "v"}});
        assert_eq!(
            cluster.post(&format!("/api/v1/namespaces/{name}/secrets"), secret).await.1["data"]["k"],
            "dg=="
        );
    }
    let cases = [
        ("labelSelector=tier", "ab"),
        ("labelSelector=tier!=1", "bc"),
        ("labelSelector=tier in (1, 2),!canary", "a"),
        ("labelSelector=tier notin (2)&fieldSelector=metadata.namespace!=a", "c"),
    ];
    for (query, expected) in cases {
        assert_eq!(cluster.names(&format!("/api/v1/secrets?{query}")).await.concat(), expected, "{query}");
    }
    assert_eq!(cluster.names("/api/v1/namespaces/b/secrets").await, ["b"]);

    let first = cluster.get("/api/v1/secrets?limit=2").await;
    let rest = format!("/api/v1/secrets?limit=2&continue={}", first["metadata"]["continue"].text());
    assert_eq!((first["items"].items().len(), cluster.names(&rest).await), (2, vec!["c".to_owned()]));
    assert_eq!(cluster.get(&rest).await["metadata"]["continue"], Value::Null);
    for query in ["labelSelector=a b", "fieldSelector=data=1", "continue=!"] {
        assert_eq!(cluster.get(&format!("/api/v1/secrets?{query}")).await["code"], 400, "{query}");
    }
}

#[tokio::test]
async fn bad_objects_are_refused_and_not_stored() {
    let cluster = Fixture::new().await;
    let cases = [
        ("/api/v1/namespaces/Team", namespace(json!({})), 422, "metadata.name"),
        (TEAM, namespace(json!({"a": "b c"})), 422, "metadata.labels"),
        (TEAM, json!({"metadata": {}}), 400, "invalid object type"),
        (CLAIM, claim(None, "lots"), 422, "spec.resources"),
        (
            "/api/v1/namespaces/none/persistentvolumeclaims/a",
            claim(None, "1Gi"),
            404,
            "namespaces \"none\" not found",
        ),
        (
            WEB,
            deployment(1, json!({"containers": [{"name": "a", "imgae": "a"}]})),
            500,
            "not declared in schema",
        ),
        (WEB, deployment(1, json!({"containers": [{"name": "a"}]})), 422, "image: Required value"),
    ];
    for (path, object, code, reason) in cases {
        let (status, refusal) = cluster.apply_as("test", path, object).await;
        assert!(status == code && refusal["message"].text().contains(reason), "{refusal}");
        assert_eq!(cluster.get(path).await["code"], 404);
    }
    assert_eq!(cluster.apply_as("test&dryRun=All", TEAM, namespace(json!({}))).await.0, 201);
    assert_eq!(cluster.get(TEAM).await["code"], 404);
}

#[tokio::test]
async fn preconditions_guard_writes_and_deletes() {
    let cluster = Fixture::new().await;
    let old = cluster.apply(TEAM, namespace(json!({"a": "1"}))).await["metadata"].clone();
    cluster.apply(TEAM, namespace(json!({"a": "2"}))).await;

    assert_eq!(
        cluster.post("/api/v1/namespaces", json!({"metadata": {"name": "team"}})).await.1["reason"],
        "AlreadyExists"
    );
    for stale in [json!({"resourceVersion": old["resourceVersion"]}), json!({"uid": "another"})] {
        assert_eq!(cluster.patch(TEAM, json!({"metadata": stale})).await.0, 409);
        assert_eq!(cluster.delete(TEAM, json!({"preconditions": stale})).await.0, 409);
    }
    assert_eq!(cluster.delete("/api/v1/namespaces/default", json!({})).await.0, 403);
    assert_eq!(cluster.delete(TEAM, json!({"preconditions": {"uid": old["uid"]}})).await.0, 200);
    assert_eq!(cluster.get(TEAM).await["code"], 404);
}

#[tokio::test]
async fn a_deleted_namespace_takes_its_content_and_waits_for_finalizers() {
    let cluster = Fixture::new().await;
    let secrets = format!("{TEAM}/secrets");
    cluster.apply(TEAM, namespace(json!({}))).await;
    cluster.apply(&CLAIM.replace("default", "team"), claim(None, "1Gi")).await;
    cluster.apply(&WEB.replace("default", "team"), deployment(2, running("nginx"))).await;
    cluster.post(&secrets, json!({"metadata": {"name": "held", "finalizers": ["example.com/hold"]}})).await;

    cluster.delete(TEAM, json!({})).await;
    assert_eq!(cluster.get(TEAM).await["status"]["phase"], "Terminating");
    assert_eq!(cluster.post(&secrets, json!({"metadata": {"name": "late"}})).await.0, 403);
    cluster.patch(&format!("{secrets}/held"), json!({"metadata": {"finalizers": null}})).await;
    assert_eq!(cluster.get(TEAM).await["code"], 404);
    for list in
        ["/api/v1/pods", "/api/v1/secrets", "/api/v1/persistentvolumeclaims", "/apis/apps/v1/deployments"]
    {
        assert_eq!(cluster.names(list).await, [""; 0], "{list}");
    }
}
