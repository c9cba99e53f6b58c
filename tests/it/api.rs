//! The API's conventions, with no workers running.

use fleetwright::model::selector::Selector;
use futures_util::future::join_all;
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    Api, CLUSTER, HTTP, POOL, Reply, Setup, Site, World, items, merged, names, small_cluster,
};

async fn site() -> Site {
    Site::with("ionos", Setup::default().with("ROLE", "api")).await
}

#[tokio::test]
async fn a_resource_is_created_read_replaced_and_patched() {
    let site = site().await;
    let created = site.post("clusters", &site.cluster).await;
    assert_eq!(created.headers["location"], "/v1/projects/shop/clusters/shop");
    let (etag, created) = (created.headers["etag"].clone(), created.expect(201));
    assert_eq!(created["spec"], site.cluster["spec"]);
    assert_eq!(created["policy"], json!({"management": "manage", "on_delete": "destroy"}));
    assert_eq!(created["status"], json!({"phase": "pending", "reconciling": true, "observed_generation": 0}));
    assert_eq!(site.get(&format!("{CLUSTER}?wait=10ms")).await.expect(200), created);
    assert_eq!(site.post("clusters", &site.cluster).await.expect(409)["code"], "already_exists");

    assert_eq!(
        site.put(CLUSTER, &created).await.expect(200),
        created,
        "what GET gives, PUT takes, and it changes nothing"
    );
    let patch = json!({"labels": {"env": null, "tier": "gold"}, "policy": {"management": "paused"}});
    let conditional =
        || Reply::to(site.request(Method::PATCH, CLUSTER).header("if-match", &etag).json(&patch));
    let patched = conditional().await.expect(200);
    assert_eq!(
        (&patched["generation"], &patched["labels"]),
        (&json!(2), &json!({"team": "shop", "tier": "gold"}))
    );
    conditional().await.expect(412);

    let replaced = site.put(CLUSTER, &site.cluster).await.expect(200);
    assert_eq!(
        (&replaced["labels"], &replaced["policy"]["management"]),
        (&site.cluster["labels"], &json!("paused"))
    );
    let revisions = site.get(&format!("{CLUSTER}/revisions?limit=2")).await.expect(200);
    assert_eq!(
        (&revisions["items"][1]["document"]["labels"], &revisions["items"][1]["author"]),
        (&patched["labels"], &json!("instance-admin"))
    );
}

#[tokio::test]
async fn every_bad_field_is_named_at_once_and_nothing_is_stored() {
    let site = site().await;
    let cluster = json!({
        "name": "Shop", "lables": {}, "labels": {"env": "not ok"}, "policy": {"on_drift": "repiar"},
        "spec": {"account": "ionos", "region": "de/fra\n", "version": 1.34, "tier": "gold", "endpoint": {"allowed_cidrs": ["10.0.0.1/8"]}},
    });
    let reply = site.post("clusters", &cluster).await;
    assert_eq!(reply.headers["content-type"], "application/problem+json");
    assert!(reply.body.to_string().contains("did you mean `labels`?"), "{}", reply.body);
    let pointers = [
        "/labels/env",
        "/lables",
        "/name",
        "/policy/on_drift",
        "/spec/endpoint/allowed_cidrs/0",
        "/spec/region",
        "/spec/tier",
        "/spec/version",
    ];
    assert_eq!(reply.bad_fields(), pointers);

    let pool = merged(
        &site.pool,
        json!({"spec": {"autoscaling": {"min": 1, "max": 2}, "machine": {"cores": null}, "taints": [{"key": "a"}]}}),
    );
    let batch = [
        pool,
        small_cluster("fine"),
        merged(&site.cluster, json!({"spec": {"versoin": "1.34"}})),
        small_cluster("fine"),
        json!({"kind": "Clutser"}),
    ];
    let pointers = [
        "0/spec/machine/cores",
        "0/spec/size",
        "0/spec/taints/0/effect",
        "2/spec/versoin",
        "3/name",
        "4/kind",
    ];
    assert_eq!(
        site.apply(&batch).await.bad_fields(),
        pointers.map(|pointer| format!("/resources/{pointer}"))
    );
    assert_eq!(site.get("clusters").await.expect(200)["items"], json!([]));
}

#[tokio::test]
async fn unreadable_requests_get_a_problem_that_names_the_fix() {
    let site = site().await;
    let (deep, huge) = ("[".repeat(5000), format!("\"{}\"", "x".repeat(1024 * 1024)));
    for (path, content_type, body, status, says) in [
        ("clusters", "application/x-www-form-urlencoded", "{}", 415, "-H 'Content-Type: application/json'"),
        ("clusters", "application/json", "{\"name\": ", 400, "line 1"),
        ("clusters", "application/json", r#"{"name": "a", "name": "b"}"#, 400, "`name` is given twice"),
        ("clusters", "application/json", "", 400, "needs a body"),
        ("clusters", "application/json", "[]", 422, "must be an object"),
        ("clusters", "application/json", r#"{"name": "a", "spec": 7}"#, 422, "must be an object"),
        ("clusters", "application/json", r#"{"name": "a", "labels": {"k": "\u0000"}}"#, 422, "NUL"),
        (
            "clusters",
            "application/json",
            r#"{"spec": {"tags": {"$serde_json::private::RawValue": "1"}}}"#,
            422,
            "$serde_json::",
        ),
        ("clusters", "application/json", &deep, 400, "recursion"),
        ("clusters", "application/json", &huge, 413, "1 MiB"),
        ("clusters?dryrun=true", "application/json", "{}", 400, "did you mean `dry_run`?"),
        (
            "apply",
            "application/yaml",
            "kind: Cluster\nname: a\nspec:\n  account: ionos\n  regoin: x\n",
            422,
            "\"line\":5",
        ),
        ("apply", "application/yaml", "kind: [", 400, "line 1"),
        ("apply", "application/json", "[]", 422, "resources"),
        ("clusters/none/node-pools", "application/json", "{}", 404, "no cluster none"),
        ("/v1/projects/none/clusters", "application/json", "{}", 404, "no project none"),
        ("/v1/nothing", "application/json", "{}", 404, "/docs"),
        ("/v1/clusters", "application/json", "{}", 405, "method"),
    ] {
        let request =
            site.request(Method::POST, path).header("content-type", content_type).body(body.to_owned());
        let problem = Reply::to(request).await.expect(status).to_string();
        assert!(problem.contains(says), "{path}: {problem}");
    }
    for query in [
        "limit=0",
        "limit=501",
        "cursor=%00",
        "labels=a%3D%3D%3Db",
        "phase=happy",
        "name_prefix=%00",
        "limit=1&limit=2",
    ] {
        site.get(&format!("clusters?{query}")).await.expect(400);
    }
    site.get("clusters/a%00b").await.expect(404);
}

async fn all_pages(api: &Api, path: &str, query: &[(&str, &str)]) -> Vec<String> {
    let (mut found, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let request = api
            .request(Method::GET, path)
            .query(query)
            .query(&[("limit", Some("7")), ("cursor", cursor.as_str())]);
        let mut page = Reply::to(request).await.expect(200);
        found.extend(names(&page["items"]).into_iter().map(String::from));
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            return found;
        }
    }
}

#[tokio::test]
async fn pages_of_any_selector_hold_exactly_what_it_matches() {
    let (world, mut random) = (World::api_only(&["ionos"]).await, TestRunner::deterministic());
    let labels = prop::collection::btree_map("[abc]", "[xyz]?", 0..3);
    let labelled: Vec<_> = (0..40)
        .map(|number| (format!("c{number:02}"), labels.new_tree(&mut random).unwrap().current()))
        .collect();
    let documents: Vec<_> = labelled
        .iter()
        .map(|(name, labels)| merged(&small_cluster(name), json!({"labels": labels})))
        .collect();
    world.api.apply(&documents).await.expect(200);

    let selectors =
        prop::collection::vec(r"!?[abc]|[abc](=|==|!=)[xyz]?|[abc] (in|notin) \([xyz](,[xyz])?\)", 0..3);
    for _ in 0..40 {
        let text = selectors.new_tree(&mut random).unwrap().current().join(",");
        let selector: Selector = text.parse().unwrap();
        let matching: Vec<_> = labelled
            .iter()
            .filter(|(_, labels)| selector.matches(labels))
            .map(|(name, _)| name.clone())
            .collect();
        assert_eq!(all_pages(&world.api, "clusters", &[("labels", &text)]).await, matching, "{text}");
    }
    for (filter, value, count) in [
        ("name_prefix", "c1", 10),
        ("name_prefix", "c_", 0),
        ("phase", "pending", 40),
        ("provider", "otc", 0),
        ("region", "de/fra", 40),
    ] {
        assert_eq!(
            all_pages(&world.api, "/v1/clusters", &[(filter, value)]).await.len(),
            count,
            "{filter}={value}"
        );
    }
}

#[tokio::test]
async fn a_dry_run_of_any_write_answers_as_usual_and_stores_nothing() {
    let site = site().await;
    site.apply(&[site.cluster.clone(), site.pool.clone()]).await.expect(200);
    let state = async || {
        (
            site.get("export").await.body,
            site.get(POOL).await.body,
            site.get("tokens").await.body,
            site.events("").await,
        )
    };
    let before = state().await;

    site.post("clusters?dry_run=true", &small_cluster("new")).await.expect(201);
    site.put("/v1/projects/new?dry_run=true", &json!({})).await.expect(201);
    assert_eq!(
        site.patch(&format!("{POOL}?dry_run=true"), json!({"spec": {"size": 9}})).await.expect(200)["spec"]["size"],
        9
    );
    site.post("apply?dry_run=true", &json!({"resources": [small_cluster("new")]})).await.expect(200);
    site.post(&format!("{POOL}/reconcile?dry_run=true"), &json!({})).await.expect(202);
    site.delete(&format!("{CLUSTER}?cascade=true&dry_run=true")).await.expect(202);
    site.delete(&format!("{CLUSTER}?dry_run=true")).await.expect(409);
    assert_eq!(
        site.post("tokens?dry_run=true", &json!({"name": "ci", "role": "admin"}))
            .await
            .expect(201)
            .get("token"),
        None
    );

    assert_eq!(state().await, before);
    site.get("/v1/projects/new").await.expect(404);
}

#[tokio::test]
async fn racing_writers_lose_nothing() {
    let site = site().await;
    let etag = site.post("clusters", &site.cluster).await.headers["etag"].clone();
    let label = |number: u32| json!({"labels": {format!("k{number}"): "v"}});

    let conditional = (0..12).map(|number| {
        Reply::to(site.request(Method::PATCH, CLUSTER).header("if-match", &etag).json(&label(number)))
    });
    let mut statuses: Vec<u16> = join_all(conditional).await.iter().map(|reply| reply.status).collect();
    statuses.sort();
    assert_eq!(statuses, [&[200][..], &[412; 11]].concat());

    for reply in join_all((100..124).map(|number| site.patch(CLUSTER, label(number)))).await {
        reply.expect(200);
    }
    let cluster = site.get(CLUSTER).await.expect(200);
    assert_eq!((&cluster["generation"], cluster["labels"].as_object().unwrap().len()), (&json!(26), 27));
}

#[tokio::test]
async fn no_child_slips_past_its_clusters_delete() {
    let site = site().await;
    for round in 0..10 {
        let (name, path) = (format!("c{round}"), format!("clusters/c{round}"));
        site.post("clusters", &small_cluster(&name)).await.expect(201);
        let (pool, pools) = (merged(&site.pool, json!({"cluster": name})), format!("{path}/node-pools"));
        let (child, parent) = tokio::join!(site.post(&pools, &pool), site.delete(&path));
        assert!(matches!((child.status, parent.status), (201, 409) | (409, 202)), "{child:?} {parent:?}");
    }
}

#[tokio::test]
async fn a_repeated_idempotency_key_gets_the_first_reply() {
    let site = site().await;
    let post = |api: &Api, path: &str, body: Value| {
        Reply::to(api.request(Method::POST, path).header("idempotency-key", "k1").json(&body))
    };
    for (path, body) in
        [("clusters", site.cluster.clone()), ("tokens", json!({"name": "ci", "role": "viewer"}))]
    {
        let replies: Vec<Value> = join_all((0..6).map(|_| post(&site, path, body.clone())))
            .await
            .into_iter()
            .map(|reply| reply.expect(201))
            .collect();
        assert!(replies.iter().all(|reply| *reply == replies[0]), "{replies:#?}");
    }
    assert_eq!(site.events("kind=Cluster").await.len(), 1);
    assert_eq!(
        post(&site, "clusters", small_cluster("other")).await.expect(422)["code"],
        "idempotency_key_reused"
    );
    post(&site.world.api_as("shop", "editor").await, "clusters", small_cluster("other")).await.expect(201);
}

#[tokio::test]
async fn what_is_in_use_or_protected_is_not_deleted() {
    let site = site().await;
    site.apply(&[merged(&site.cluster, json!({"spec": {"deletion_protection": true}})), site.pool.clone()])
        .await
        .expect(200);
    let cascade = format!("{CLUSTER}?cascade=true");
    for (path, code, named) in [
        ("/v1/projects/shop", "in_use", "account ionos"),
        ("accounts/ionos", "in_use", "cluster shop"),
        (&cascade, "protected", "deletion_protection"),
    ] {
        let problem = site.delete(path).await.expect(409);
        assert!(problem["code"] == code && problem["detail"].as_str().unwrap().contains(named), "{problem}");
    }
    site.patch(CLUSTER, json!({"spec": {"deletion_protection": false}})).await.expect(200);
    site.patch(POOL, json!({"policy": {"management": "paused"}})).await.expect(200);
    assert!(
        site.delete(&cascade).await.expect(409)["detail"]
            .as_str()
            .unwrap()
            .contains("shop/workers is paused")
    );

    site.patch(CLUSTER, json!({"policy": {"on_delete": "forget"}})).await.expect(200);
    for path in [&cascade, "accounts/ionos", "/v1/projects/shop"] {
        site.delete(path).await.expect(204);
    }
    site.put("/v1/projects/shop", &json!({})).await.expect(201);
    assert_eq!(site.events("").await.len(), 1, "a namesake does not inherit the history");
}

#[tokio::test]
async fn new_credentials_are_tried_first() {
    let site = Site::new("tencent").await;
    site.build().await;
    let wrong = json!({"credentials": {"access_key_id": "AKIDnobody", "secret_access_key": "wrong"}});
    for spec in
        [wrong, site.cloud.post("keys?foreign=true", json!({})).await, json!({"credentials": {"token": "t"}})]
    {
        assert_eq!(
            site.patch("accounts/tencent", json!({"spec": spec})).await.bad_fields(),
            ["/spec/credentials"]
        );
    }
    site.patch("accounts/tencent", json!({"spec": site.cloud.post("keys", json!({})).await}))
        .await
        .expect(200);

    let shown = site.get("accounts/tencent").await.expect(200);
    assert_eq!(
        site.put("accounts/tencent", &shown).await.expect(200)["generation"],
        2,
        "a PUT keeps the secrets that it omits"
    );
    site.change(POOL, json!({"size": 3})).await;
}

#[tokio::test]
async fn the_docs_and_the_health_checks_need_no_token_and_no_network() {
    let world = World::api_only(&[]).await;
    let get = async |path: &str| {
        Reply::to(HTTP.get(format!("{}{path}", world.api.url)).header("x-request-id", "abc-1")).await
    };
    assert_eq!(get("/healthz").await.headers["x-request-id"], "abc-1");
    get("/readyz").await.expect(200);
    let page = get("/docs").await.expect(200).to_string();
    assert!(page.contains("swagger-ui-bundle.js") && !page.contains("https://"), "{page}");
    get("/docs/swagger-ui-bundle.js").await.expect(200);
    assert!(
        get("/docs/swagger-initializer.js")
            .await
            .expect(200)
            .as_str()
            .unwrap()
            .contains("\"validatorUrl\": \"none\"")
    );
    assert_eq!(items(&world.api.get("/v1/providers").await.expect(200)["items"]).len(), 5);
}
