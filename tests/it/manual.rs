//! The manual is true: the README's commands work, each example applies, and each link leads somewhere.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;
use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    ADMIN_TOKEN, PROVIDERS, Process, Run, Service, Setup, World, file, fleetwright, isolated, items,
    repository,
};

/// The files in a folder of the repository that have this ending.
fn files_in(folder: &str, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_str().unwrap().ends_with(ending)).collect()
}

/// Runs a script as a reader would, who has the binary on the PATH and `dev` running.
fn shell(script: &str, home: &Path, dev: &Service) -> Run {
    let binaries = Path::new(env!("CARGO_BIN_EXE_fleetwright")).parent().unwrap();
    let mut bash = isolated("bash");
    bash.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    bash.env("FLEETWRIGHT_DATA_DIR", home).env("URL", &dev.url).env("TOKEN", ADMIN_TOKEN);
    Run::of(bash.args(["-euc", script]), "", b"")
}

#[test]
fn the_readmes_commands_work_with_no_set_up() {
    let readme = file("README.md");
    let blocks = readme.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let [scripts, client, curl] = blocks.collect::<Vec<_>>()[..] else { panic!("a block is not tested") };
    // They lead to `fleetwright dev`, and to these tests.
    for script in scripts.lines().filter_map(|line| line.split(' ').next()) {
        Run::of(isolated("test").args(["-x", script]), "", b"").expect(0, &[]);
    }

    let home = tempfile::tempdir().unwrap();
    let start = || {
        let flags = ["dev", "--listen=127.0.0.1:0", "--delay=100ms", "--admin-token", ADMIN_TOKEN];
        Service::from(Process::start(fleetwright().args(flags).arg("--data-dir").arg(home.path())))
    };
    let mut dev = start();
    let said = [
        "node-pool/shop-biere/workers created",
        "10 resources ready",
        "shop-beijing     ready",
        "node-pool/shop-beijing/workers scaled",
        "10 resources gone",
    ];
    shell(client, home.path(), &dev).expect(0, &said);
    shell(curl, home.path(), &dev).expect(0, &[r#""ready""#, "203.0.113.0/24", r#""deleting""#]);

    shell("fleetwright apply -f examples/fleet.yaml", home.path(), &dev).expect(0, &[]);
    dev.process.end(Signal::KILL);
    let dev = start();
    let list = |kind| shell(&format!("fleetwright get {kind} -o json"), home.path(), &dev).json();
    assert_eq!(list("all"), json!({"items": []}), "the clouds are empty again, and so is the database");
    assert_eq!(items(&list("accounts")["items"]).len(), PROVIDERS.len());
}

#[tokio::test]
async fn every_example_comes_to_rest() {
    let examples = files_in("examples", ".yaml");
    for example in examples.iter().filter(|path| !path.to_str().unwrap().ends_with(".compose.yaml")) {
        let world = World::start(Setup::default().with("DRIFT_INTERVAL", "5s"), &PROVIDERS).await;
        let text = fs::read(example).unwrap();
        world.run("apply -f - --wait --timeout 60s", &text).expect(0, &[]);
        world.run("plan -f -", &text).expect(0, &["No changes."]);
    }
}

/// The files that a page links to. Each must exist, with the heading that the link names.
fn links_of(page: &Path) -> BTreeSet<PathBuf> {
    let (link, text) =
        (Regex::new(r"\]\(([\w./-]*)#?([\w-]*)\)").unwrap(), fs::read_to_string(page).unwrap());
    let follow = |(whole, [path, anchor]): (&str, [&str; 2])| {
        let target = if path.is_empty() { page.into() } else { page.with_file_name(path) };
        let has_heading = || {
            let text = fs::read_to_string(&target).unwrap().to_lowercase();
            let mut headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
            headings.any(|(_, words)| words.replace(' ', "-").replace([',', '`', '\''], "") == anchor)
        };
        assert!(target.exists() && (anchor.is_empty() || has_heading()), "{}: {whole}", page.display());
        target
    };
    link.captures_iter(&text).map(|found| follow(found.extract())).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_to_every_page() {
    let listed = links_of(&repository().join("README.md"));
    for page in
        ["", "docs", "docs/clouds", "docs/fields"].into_iter().flat_map(|folder| files_in(folder, ".md"))
    {
        links_of(&page);
        assert!(listed.contains(&page) || page.ends_with("README.md"), "the README omits {}", page.display());
    }
}
