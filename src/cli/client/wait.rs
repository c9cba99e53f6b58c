//! `wait`, and the `--wait` of other commands.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::{
    events::tell_what_is_left,
    http::{Client, is_passing, status_of},
    output::{self, coloured, counted, label},
    progress::Board,
    targets::Targets,
};
use crate::{
    cli::{Exit, serve::duration},
    model::{
        document::Resource,
        kind::Key,
        status::{Phase, Reason, Status},
    },
};

const CONCURRENT_WAITS: usize = 64;

#[derive(Args)]
struct Patience {
    /// How long to wait
    #[arg(long, env = "FLEETWRIGHT_TIMEOUT", default_value = "1h", value_parser = duration, value_name = "DURATION")]
    timeout: Duration,
}

#[derive(Args)]
pub struct Wait {
    #[command(flatten)]
    targets: Targets,
    /// Wait for them to be gone, which they may be already
    #[arg(long, alias = "deleted")]
    gone: bool,
    #[command(flatten)]
    patience: Patience,
}

impl Wait {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let goal = if self.gone { Goal::Gone } else { Goal::Rest };
        until(client, &self.targets.keys(client).await?, goal, self.patience.timeout).await
    }
}

/// The flags of a command that can see its change through.
#[derive(Args)]
pub struct Waiting {
    /// Wait until the clouds have done it
    #[arg(long, short)]
    pub wait: bool,
    #[command(flatten)]
    patience: Patience,
}

impl Waiting {
    pub async fn follow(&self, client: &Client, keys: &[Key], goal: Goal) -> Result<Exit> {
        if self.wait && !keys.is_empty() {
            until(client, keys, goal, self.patience.timeout).await
        } else {
            Ok(Exit::Done)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Rest,
    Gone,
}

/// How the wait for one resource ended.
enum End {
    Gone,
    Rest(Box<Status>),
    /// With what was last known.
    TimedOut(String),
}

async fn until(client: &Client, keys: &[Key], goal: Goal, timeout: Duration) -> Result<Exit> {
    let (board, started) = (Board::new(keys), Instant::now());
    // Even no time at all allows one look.
    let deadline = started + timeout.max(Duration::from_millis(500));
    let watches = keys.iter().enumerate().map(async |(line, key)| {
        let mut last = "not looked at yet".to_owned();
        let end = timeout_at(deadline, watch(client, key, goal, &board, line, &mut last)).await;
        board.finish(line);
        end.unwrap_or(Ok(End::TimedOut(last))).map(|end| (key, end))
    });
    let ends: Vec<(&Key, End)> =
        stream::iter(watches).buffer_unordered(CONCURRENT_WAITS).try_collect().await?;
    drop(board);
    let gone = ends.iter().filter(|(_, end)| matches!(end, End::Gone));
    stream::iter(gone).for_each_concurrent(CONCURRENT_WAITS, |(key, _)| tell_what_is_left(client, key)).await;
    Ok(conclude(&ends, goal, started.elapsed()))
}

/// Says what went wrong, or else that all is well. A failure outranks a timeout.
fn conclude(ends: &[(&Key, End)], goal: Goal, elapsed: Duration) -> Exit {
    let mut exit = Exit::Done;
    for (key, end) in ends {
        match end {
            End::Rest(status) if goal == Goal::Gone || status.deleting || is_bad(status) => {
                eprintln!("{} is {}", label(key), describe(status));
                exit = Exit::Failed;
            }
            End::TimedOut(last) => {
                eprintln!("timed out waiting for {}: {last}", label(key));
                exit = if exit == Exit::Failed { exit } else { Exit::TimedOut };
            }
            End::Rest(_) | End::Gone => {}
        }
    }
    if exit == Exit::Done {
        let all_ready =
            ends.iter().all(|(_, end)| matches!(end, End::Rest(status) if status.phase == Phase::Ready));
        let state = if ends.iter().all(|(_, end)| matches!(end, End::Gone)) {
            "gone"
        } else if all_ready {
            "ready"
        } else {
            "at rest"
        };
        eprintln!("{} {state} after {elapsed:.1?}", counted(ends.len(), "resource"));
    }
    exit
}

async fn watch(
    client: &Client,
    key: &Key,
    goal: Goal,
    board: &Board,
    line: usize,
    last: &mut String,
) -> Result<End> {
    let (mut may_go, mut query) = (goal == Goal::Gone, "");
    loop {
        let (now, end) = match client.get::<Resource>(&format!("{}{query}", key.path())).await {
            Ok(Resource { status, .. }) => {
                may_go |= status.deleting;
                let awaits_delete = goal == Goal::Gone && !status.deleting;
                (
                    describe(&status),
                    (!status.reconciling && !awaits_delete).then_some(End::Rest(status.into())),
                )
            }
            Err(error) if status_of(&error) == Some(404) && may_go => ("gone".into(), Some(End::Gone)),
            Err(error) if is_passing(&error) && !query.is_empty() => (format!("{error:#}"), None),
            Err(error) => return Err(error),
        };
        if now != *last {
            board.show(line, key, &now);
            *last = now;
        }
        if let Some(end) = end {
            return Ok(end);
        }
        query = "?wait=400ms";
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// A cluster's status covers its children's failures. A change that waits for its window is as asked.
fn is_bad(status: &Status) -> bool {
    let broken = [Phase::Failed, Phase::Missing, Phase::Halted];
    let is_patient = status.report.reason == Some(Reason::OutsideWindow.to_string());
    (status.phase == Phase::Drifted && !is_patient)
        || broken
            .iter()
            .any(|phase| status.phase == *phase || status.report.children.contains_key(phase.as_str()))
}

fn describe(status: &Status) -> String {
    let phase = coloured(status.phase).for_stderr();
    let others = status.report.children.iter().filter(|(phase, _)| *phase != Phase::Ready.as_str());
    let others: Vec<String> = others.map(|(phase, count)| format!("{count} {phase}")).collect();
    match &status.report.message {
        Some(message) => format!("{phase}: {}", output::inert(message)),
        None if others.is_empty() => phase.to_string(),
        None => format!("{phase}, with children: {}", others.join(", ")),
    }
}
