use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use sqlx::{Connection, PgConnection};

use super::*;

/// Set for the copy of the test binary that `a_killed_owner…` starts in order to kill it.
const VICTIM_DIR: &str = "FLEETWRIGHT_TEST_VICTIM_DIR";

fn ask(server: &Server, query: &'static str) -> Option<String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let mut connection = PgConnection::connect(&server.url("postgres")).await.unwrap();
        sqlx::query_scalar(query).fetch_optional(&mut connection).await.unwrap()
    })
}

fn start_error(dir: &Path) -> String {
    format!("{:#}", Server::start(dir, Durability::Throwaway).unwrap_err())
}

fn was_shut_down_cleanly(dir: &Path) -> bool {
    fs::read_to_string(dir.join("postgres.log")).unwrap().contains("database system was shut down at")
}

/// A command that runs one test of this module in a process of its own.
fn rerun(account: &Account, test: &str) -> Command {
    // A borrowed account may be unable to reach the binary by its real path.
    let binary = match account {
        Account::Ours => std::env::current_exe().unwrap(),
        Account::Borrowed { .. } => PathBuf::from("/proc/self/exe"),
    };
    let mut command = account.command(&binary);
    command.args(["--exact", "--nocapture", &format!("postgres::tests::{test}")]);
    command
}

#[test]
fn data_survives_a_restart_in_a_deep_private_folder_with_spaces() {
    let root = tempfile::tempdir().unwrap();
    fs::set_permissions(root.path(), fs::Permissions::from_mode(0o700)).unwrap();
    let dir = root.path().join("it's a \"deep\" $folder/".repeat(8));

    let server = Server::start(&dir, Durability::Throwaway).unwrap();
    assert_eq!(ask(&server, "SHOW max_connections").unwrap(), "500");
    ask(&server, "CREATE TABLE notes AS SELECT 'kept' AS note");
    let socket_dir = server.socket_dir.clone();
    assert_eq!(socket_dir.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(server);
    assert!(!socket_dir.exists());

    let server = Server::start(&dir, Durability::Durable).unwrap();
    assert!(was_shut_down_cleanly(&dir));
    assert_eq!(ask(&server, "SELECT note FROM notes").unwrap(), "kept");
    assert_eq!(ask(&server, "SHOW fsync").unwrap(), "on");
    assert_eq!(ask(&server, "SHOW listen_addresses").unwrap(), "");
}

#[test]
fn a_killed_owner_takes_its_server_along_and_a_restart_works_at_once() {
    if let Some(dir) = std::env::var_os(VICTIM_DIR) {
        let server = Server::start(Path::new(&dir), Durability::Throwaway).unwrap();
        ask(&server, "CREATE TABLE notes AS SELECT 'kept' AS note");
        println!("written");
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }
    let root = tempfile::tempdir().unwrap();
    let mut victim =
        rerun(&Account::Ours, "a_killed_owner_takes_its_server_along_and_a_restart_works_at_once")
            .current_dir(root.path())
            .env(VICTIM_DIR, "relative")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
    let mut output = BufReader::new(victim.stdout.take().unwrap()).lines();
    assert!(output.any(|line| line.unwrap().ends_with("written")));
    let dir = root.path().join("relative");
    assert!(start_error(&dir).contains("another Fleetwright is using this directory"));

    victim.kill().unwrap();
    let server = Server::start(&dir, Durability::Throwaway).unwrap();
    assert!(was_shut_down_cleanly(&dir));
    assert_eq!(ask(&server, "SELECT note FROM notes").unwrap(), "kept");
    victim.wait().unwrap();
}

#[test]
fn an_ordinary_user_recovers_from_an_interrupted_first_start() {
    if account::is_root() {
        let nobody = Account::named("nobody").unwrap();
        let output =
            rerun(&nobody, "an_ordinary_user_recovers_from_an_interrupted_first_start").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("data.new/base")).unwrap();
    let server = Server::start(dir.path(), Durability::Throwaway).unwrap();
    assert_eq!(ask(&server, "SHOW server_encoding").unwrap(), "UTF8");
}

#[test]
fn data_that_cannot_be_opened_is_explained() {
    let dir = tempfile::tempdir().unwrap();
    drop(Server::start(dir.path(), Durability::Throwaway).unwrap());

    fs::write(dir.path().join("data/postgresql.conf"), "no_such_setting = 1\n").unwrap();
    let message = start_error(dir.path());
    assert!(message.contains("the server stopped") && message.contains("no_such_setting"), "{message}");

    fs::write(dir.path().join("data/PG_VERSION"), "11\n").unwrap();
    let message = start_error(dir.path());
    assert!(message.contains("written by PostgreSQL 11") && message.contains("pg_upgrade"), "{message}");
}
