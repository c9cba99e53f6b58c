//! Seeded random input for the parsers of versions, selectors and cursors.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use fleetwright::model::{formats, selector::Selector, version::Version};
use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngSeed, TestRunner},
};
use reqwest::Method;

use crate::support::{Reply, World, small_cluster};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_refused_or_is_a_version_that_reads_back(text in r"v?[0-9]{0,6}(\.[0-9]{0,2}){0,3}[-+. a\x00٣]{0,3}|.{0,12}") {
        if let Ok(version) = text.parse::<Version>() {
            prop_assert_eq!(version.to_string().parse(), Ok(version));
            prop_assert!(version.meets(version) && version.meets(version.minor_only()));
        }
    }

    #[test]
    fn versions_compare_by_number_in_any_spelling(
        running in (0..120_u16, 0..120_u16),
        floor in (0..120_u16, 0..120_u16),
        prefix in "v?",
        build in r"(|-aliyun\.[0-9]|-r[0-9]|\+tke\.[0-9]{1,2})",
    ) {
        let spelt: Version = format!("{prefix}1.{}.{}{build}", running.0, running.1).parse().unwrap();
        prop_assert_eq!(spelt.meets(format!("1.{}.{}", floor.0, floor.1).parse().unwrap()), running >= floor);
    }

    #[test]
    fn any_text_is_refused_or_selects_by_valid_labels(text in r"(a|b/c|x|in|notin|[ ,=!()'\x00é]){0,9}|.{0,12}") {
        for term in text.parse::<Selector>().into_iter().flat_map(|selector| selector.0).flat_map(|each| each.terms) {
            let (key, value) = term.split_once('=').unwrap_or((&term, ""));
            prop_assert_eq!(formats::label_key(key).and(formats::label_value(value)), Ok(()));
        }
    }

    #[test]
    fn each_operator_means_what_it_says_with_any_spacing(
        labels in prop::collection::btree_map("[ab]|in", "[xy]?", 0..3),
        (key, one, other, gap) in ("[ab]|in", "[xy]?", "[xy]", " {0,2}"),
    ) {
        let labels: BTreeMap<String, String> = labels;
        let held = labels.get(&key);
        let (equal, in_set) = (held == Some(&one), held == Some(&one) || held == Some(&other));
        for (text, expected) in [
            (format!("{gap}{key}{gap}"), held.is_some()),
            (format!("{gap}!{gap}{key}"), held.is_none()),
            (format!("{key}{gap}={gap}{one}"), equal),
            (format!("{key}{gap}!={gap}{one}"), !equal),
            (format!("{key} in{gap}({one}{gap},{gap}{other})"), in_set),
            (format!("{key} notin{gap}({one},{other}){gap},{gap}{key}"), !in_set && held.is_some()),
        ] {
            prop_assert_eq!(text.parse::<Selector>().map(|selector| selector.matches(&labels)), Ok(expected), "{}", text);
        }
    }
}

#[tokio::test]
async fn any_cursor_is_refused_or_gives_a_page() {
    let (world, mut random) = (World::api_only(&["ionos"]).await, TestRunner::deterministic());
    world.api.apply(&[small_cluster("shop")]).await.expect(200);
    let forged = r"([a-c\x00'%é]{0,2}/){2,4}[a-c]{0,2}|([a-c]{0,2}/){3}[a-c]"
        .prop_map(|key| URL_SAFE_NO_PAD.encode(key));
    let cursors = prop_oneof![forged, "[-+]?[0-9]{1,20}", r"[\x00-\x7fé]{0,6}"];

    let mut statuses = std::collections::BTreeSet::new();
    for _ in 0..60 {
        let cursor = cursors.new_tree(&mut random).unwrap().current();
        for list in ["/v1/clusters", "node-pools", "clusters/shop/revisions", "events", "tokens"] {
            let reply = Reply::to(world.api.request(Method::GET, list).query(&[("cursor", &cursor)])).await;
            assert!(matches!(reply.status, 200 | 400), "{list} after {cursor:?}: {reply:?}");
            statuses.insert((list, reply.status));
        }
    }
    assert_eq!(statuses.len(), 10, "each list took some and refused some: {statuses:?}");
}
