//! Progress on standard error: live on a terminal, plain lines in a pipe.

use std::{io::IsTerminal, time::Duration};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::output::label;
use crate::model::kind::Key;

/// More resources than this share one bar.
const MOST_LINES: usize = 30;

pub enum Board {
    Plain,
    Lines(Vec<ProgressBar>),
    Bar(ProgressBar),
}

impl Board {
    pub fn new(keys: &[Key]) -> Board {
        let style = |template| {
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
        };
        let terminal = console::Term::stderr();
        if !std::io::stderr().is_terminal() {
            return Board::Plain;
        }
        if keys.len() > MOST_LINES.min(usize::from(terminal.size().0).saturating_sub(2)) {
            return Board::Bar(
                ProgressBar::new(keys.len() as u64).with_style(style("{bar:30} {pos}/{len} {wide_msg}")),
            );
        }
        let (lines, width) =
            (MultiProgress::new(), keys.iter().map(|key| label(key).len()).max().unwrap_or(0));
        let line = |key| {
            let style = style("{spinner:.cyan} {prefix}  {wide_msg}").tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏•");
            let line = lines.add(
                ProgressBar::new_spinner().with_style(style).with_prefix(format!("{:width$}", label(key))),
            );
            line.enable_steady_tick(Duration::from_millis(100));
            line
        };
        Board::Lines(keys.iter().map(line).collect())
    }

    pub fn show(&self, line: usize, key: &Key, state: &str) {
        match self {
            Board::Plain => eprintln!("{} {state}", label(key)),
            Board::Lines(lines) => lines[line].set_message(state.to_owned()),
            Board::Bar(bar) => bar.set_message(format!("{} {state}", label(key))),
        }
    }

    pub fn finish(&self, line: usize) {
        match self {
            Board::Plain => {}
            Board::Lines(lines) => lines[line].finish(),
            Board::Bar(bar) => bar.inc(1),
        }
    }
}
