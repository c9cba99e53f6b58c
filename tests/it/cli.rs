//! The client commands, as people and scripts use them.

use serde_json::json;

use crate::support::{PROVIDERS, Process, Setup, Site, World, file, items, merged, small_cluster};

#[tokio::test]
async fn a_day_of_changes() {
    let site = Site::new("ionos").await;
    site.build().await;
    let run = |words: &str| site.world.run(words, "");

    run("scale workers --size 3 --wait").expect(0, &["node-pool/shop/workers scaled"]);
    run("get pools").expect(0, &["shop/workers   ready   3/3"]);
    run("describe cluster shop").expect(0, &["Children", "shop/workers", "Events", "changed size"]);
    run("rollback node-pool/shop/workers --list").expect(0, &["instance-admin"]);
    run("rollback node-pool workers -c shop --wait").expect(0, &["rolled back to revision 1"]);
    assert_eq!(site.cloud.pool().await["size"], 2);

    let bigger = merged(&site.pool, json!({"spec": {"size": 5}}));
    site.world
        .run("plan -f -", bigger.to_string())
        .expect(4, &["~ node-pool/shop/workers: update", "size: 2 -> 5", "1 to update"]);
    let read = run("get np shop/workers -o yaml").expect(0, &["kind: NodePool"]).stdout;
    site.world.run("apply -f -", read).expect(0, &["unchanged"]);
    run("scale node-pool shop/workers --min 2 --max 4").expect(0, &[]);
    run("scale workers --size 1").expect(1, &["is autoscaled"]);
    run("kubeconfig shop").expect(0, &["certificate-authority-data"]);
    assert_eq!(items(&run("events cluster shop --type kubeconfig_issued -o json").json()["items"]).len(), 1);

    let token = run("token create ci --role viewer").expect(0, &[]).stdout;
    run(&format!("--token {token} delete cluster shop --yes")).expect(1, &["needs the editor role"]);
    run("token revoke ci").expect(0, &[]);
    run(&format!("get clusters --token {token}")).expect(1, &["revoked"]);
    run("completions bash").expect(0, &["kubeconfig"]);
}

#[tokio::test]
async fn exit_codes_tell_failure_from_timeout_and_a_delete_needs_consent() {
    let site = Site::new("ionos").await;
    site.build().await;
    let run = |words: &str| site.world.run(words, "");

    site.cloud.fault(json!({"effect": "busy", "on": {"write": true}})).await;
    run("scale workers --size 3 --wait --timeout 1s")
        .expect(3, &["timed out waiting for node-pool/shop/workers"]);
    site.cloud.heal().await;
    site.cloud.fault(json!({"effect": "quota", "on": {"write": true}})).await;
    run("wait pool workers").expect(1, &["is failed", "raise the quota"]);
    run("wait cluster shop").expect(1, &["with children: 1 failed"]);
    site.cloud.heal().await;
    run("reconcile pool workers --wait").expect(0, &["1 resource ready"]);

    run("get clutser").expect(1, &["did you mean `cluster`?"]);
    run("get cluster none").expect(1, &["there is no cluster none"]);
    run("scale workers").expect(2, &[]);
    run("delete clusters --yes").expect(1, &["say what to delete"]);
    run("delete cluster shop --yes").expect(1, &["add --cascade"]);
    site.world.run("delete cluster shop --cascade", "y\n").expect(1, &["add --yes"]);
    run("delete clusters -l team=shop --cascade --yes --wait")
        .expect(0, &["cluster/shop deleting", "1 resource gone"]);
    site.cloud.assert_empty().await;
}

#[tokio::test]
async fn a_delete_that_cannot_be_finished_is_not_begun() {
    let site = Site::new("ionos").await;
    let spare = merged(&site.pool, json!({"name": "spare"}));
    site.apply(&[site.cluster.clone(), site.pool.clone(), spare.clone()]).await.expect(200);
    site.ready("clusters/shop").await;
    let delete = |documents| site.world.run("delete -f - --yes", json!(documents).to_string());
    let account = json!({"kind": "Account", "name": "ionos"});

    delete(vec![&site.cluster, &site.pool]).expect(1, &["also holds node pool shop/spare", "--cascade"]);
    delete(vec![&account, &site.pool]).expect(1, &["is needed by cluster shop"]);
    site.change("clusters/shop", json!({"deletion_protection": true})).await;
    delete(vec![&site.cluster, &site.pool, &spare]).expect(1, &["deletion_protection"]);
    assert_eq!(site.events("type=delete_requested").await.len(), 0);

    site.change("clusters/shop", json!({"deletion_protection": false})).await;
    delete(vec![&account, &site.cluster, &site.pool, &spare]).expect(0, &["account/ionos deleted"]);
    site.cloud.assert_empty().await;
}

#[tokio::test]
async fn a_plan_shows_a_text_of_several_lines_line_by_line() {
    let world = World::start(Setup::default(), &["ionos"]).await;
    let example = file("examples/workloads.yaml");
    world.run("plan -f -", &example).expect(4, &["compose:\n      + services:\n      +   db:\n"]);
    world.run("apply -f - --wait", &example).expect(0, &[]);
    let change = "          db:\n      -     image: postgres:17\n      +     image: postgres:18\n            environment:";
    world.run("plan -f -", example.replace("postgres:17", "postgres:18")).expect(4, &[change]);
}

#[tokio::test]
async fn followed_events_go_on_across_a_restart_with_no_gap_or_repeat() {
    let mut world = World::api_only(&["ionos"]).await;
    world.api.apply(&[small_cluster("before")]).await.expect(200);
    let mut follower = Process::start(world.client().args(["events", "cluster", "--follow"]));
    assert!(follower.first_line.contains("cluster/before"), "{}", follower.first_line);
    world.api.apply(&[small_cluster("live")]).await.expect(200);
    assert!(follower.next_line().contains("cluster/live"));

    world.crash();
    let address = world.api.url.replace("http://", "");
    world.restart_with("LISTEN", &address);
    world.api.apply(&[small_cluster("after")]).await.expect(200);
    assert!(follower.next_line().contains("cluster/after"));
}

#[tokio::test]
async fn files_as_people_save_them_mean_the_same_or_name_their_line() {
    let world = World::api_only(&PROVIDERS).await;
    let clean = file("examples/fleet.yaml");
    world.run("apply -f -", &clean).expect(0, &[]);
    let reversed =
        clean.split("---\n").collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("---\n");
    let saved = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("---\n# 生产 Grüße\n---\n{clean}---\n...\n"),
        clean.replace("\"1.34\"", "1.34"),
        clean.replace(
            "system_disk: {type: SSD, size_gib: 40}\n    data_disks: [{type: SSD,",
            "system_disk: &ssd {type: SSD, size_gib: 40}\n    data_disks: [{<<: *ssd,",
        ),
        reversed,
    ];
    for text in saved {
        assert_eq!(
            world.run("apply -f -", &text).expect(0, &[]).stdout.matches("unchanged").count(),
            10,
            "{text}"
        );
    }

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("eu")).unwrap();
    let write = |text: &[u8]| std::fs::write(folder.path().join("eu/old.yml"), text).unwrap();
    let apply = || world.run(&format!("apply -f {}", folder.path().display()), "");
    write(b"kind: Cluster\nname: old\nlabels: {year: 2027, live: true}\nspec:\n  account: ionos\n  region: de/fra\n  version: 1.30\n");
    apply().expect(0, &["cluster/old created"]);
    let stored = world.run("get cluster old -o json", "").json();
    assert_eq!(
        (&stored["spec"]["version"], &stored["labels"]),
        (&json!("1.30"), &json!({"year": "2027", "live": "true"}))
    );
    world.run("export", "").expect(0, &["version: \"1.30\""]);

    write(b"kind: Cluster\nname: old\nspec:\n  account: ionos\n  region: de/fra\n  verison: 1.30\n");
    apply().expect(1, &["eu/old.yml:6: spec.verison: unknown field; did you mean `version`?"]);
    write(b"kind: Cluster\nname: a\nname: b\n");
    apply().expect(1, &["eu/old.yml:3:"]);
    write(b"\xff\xfek\0i\0");
    apply().expect(1, &["eu/old.yml is not UTF-8"]);
}
