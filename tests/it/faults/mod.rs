//! The promises under faults and crashes, judged by what the sandbox holds. See docs/reliability.md.

mod budgets;
mod interrupted;
mod late;
mod random;
mod stories;
mod trial;

use futures_util::future::join_all;

use crate::support::PROVIDERS;

/// `FLEETWRIGHT_WIDE=1` tries every combination, where the default takes a sample.
fn is_wide() -> bool {
    std::env::var_os("FLEETWRIGHT_WIDE").is_some()
}

/// Runs a scenario on all five clouds at once, since most of its time goes to waiting.
async fn on_all_clouds(scenario: impl AsyncFn(&'static str)) {
    join_all(PROVIDERS.map(|provider| scenario(provider))).await;
}
