//! The sidecar that the shim starts. It reads events from stdin until that closes, then writes the reports.

use std::io::{BufRead, BufReader};

use anyhow::{Context as _, Result};
use tokio::sync::mpsc;

use crate::client::Delivery;
use crate::error::notice;
use crate::explain::{self, ModelWriter};
use crate::ingest::playwright::{self, read_line};
use crate::publish::{self, Output};
use crate::record::{Live, journal};
use crate::settings::Project;
use crate::store::Store;

/// Lets the shim go on while an attempt's traces are masked. When it is full, the pipe makes the shim wait.
const QUEUED_LINES: usize = 1024;

/// An error means that the run is not stored, upon which the shim keeps its events.
pub fn run() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let (sender, receiver) = mpsc::channel(QUEUED_LINES);
        tokio::task::spawn_blocking(move || {
            forward_lines(&mut BufReader::with_capacity(1 << 18, std::io::stdin()), &sender)
        });
        let mut work = tokio::task::spawn_blocking(move || record_and_publish(receiver));
        loop {
            tokio::select! {
                // Ctrl-C is for Playwright, which then ends the run and closes the pipe.
                _ = tokio::signal::ctrl_c() => explain::interrupt(),
                outcome = &mut work => return outcome?,
            }
        }
    });
    // After an error the reader may still be waiting for the shim.
    runtime.shutdown_background();
    outcome
}

fn forward_lines(reader: &mut impl BufRead, sender: &mpsc::Sender<Vec<u8>>) {
    loop {
        let mut line = Vec::new();
        match read_line(reader, &mut line) {
            // A line without its end was cut off when Playwright was killed.
            Ok(_) if !line.ends_with(b"\n") => return,
            Ok(_) => {}
            Err(error) => return notice(format_args!("cannot read Playwright's events: {error:#}")),
        }
        if sender.blocking_send(line).is_err() {
            return;
        }
    }
}

fn record_and_publish(mut lines: mpsc::Receiver<Vec<u8>>) -> Result<()> {
    let first = lines.blocking_recv().unwrap_or_default();
    let hello = playwright::hello(&first).context("the daemon is for the Playwright reporter to start")?;
    let project = Project::find(&hello.config_dir, hello.options.clone())?;
    let outputs = Output::chosen_by(&project.settings)?;
    journal::seal_abandoned(&Store::of(&project.root));

    let mut live = Live::start(project.clone(), &hello)?;
    let writer = ModelWriter::start_or_warn(&project, project.settings.plan.as_deref());
    writer.iter().for_each(|writer| live.on_test_end(writer.listener()));
    // A wrong address must not cost the run its own reports.
    let delivery = Delivery::start(&project).inspect_err(|error| notice(format_args!("{error:#}"))).ok().flatten();
    delivery.iter().try_for_each(|delivery| live.copy_to(delivery.outbox.clone()))?;
    live.line(&first)?;
    while let Some(line) = lines.blocking_recv() {
        live.line(&line)?;
    }
    if let Err(error) = publish::recorded_with(project, live.finish()?, &outputs, writer) {
        notice(format_args!("{error:#}. The run is stored: `runform render` writes its reports again"));
    }
    delivery.map(Delivery::finish);
    Ok(())
}
