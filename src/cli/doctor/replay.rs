//! Replays the reports in `tests/fixtures/reports`, so that a console which we cannot run is still tested.

use std::{fs, path::Path};

use bytes::Bytes;
use regex::Regex;

use super::{recorder::Recording, report::Report};
use crate::{
    terminal::{Frame, Framer, Mark, Screen, Size},
    transcript::Transcript,
};

/// Each command's output and exit code, as today's code reads them from the recording.
fn replay(recording: &Recording, paints_frames: bool) -> Vec<(String, i32)> {
    let whole: String = recording.output.iter().map(|(_, text)| text.as_str()).collect();
    let first_mark = Regex::new("\x1b]133;[A-Z];([a-z0-9]+)").unwrap().captures(&whole).expect("there is no mark");
    let (size, mut framer) = (Size { cols: recording.cols, rows: recording.rows }, Framer::new(&first_mark[1]));
    if paints_frames {
        framer.watch_fences();
    }
    let (mut screen, mut running, mut commands) = (Screen::new(size, 0), None::<(Transcript, String)>, Vec::new());
    let reads = recording.output.iter().map(|(_, text)| text.chars().map(|byte| byte as u8).collect::<Bytes>());
    for frame in reads.flat_map(|read| framer.feed(read)) {
        match frame {
            Frame::Text(text) => {
                screen.feed(&text);
                running.iter_mut().for_each(|(transcript, output)| *output += &transcript.feed(&text).text);
            }
            Frame::Mark(Mark::Sequence { kind, .. }) if kind == "C" => {
                let transcript = Transcript::new(size, screen.cursor_row());
                running = Some((if paints_frames { transcript.on_old_conpty() } else { transcript }, String::new()));
            }
            Frame::Mark(Mark::Sequence { kind, fields, .. }) if kind == "D" => {
                let Some((transcript, output)) = running.take() else { continue };
                let code = fields.split(';').next().unwrap().parse().unwrap();
                commands.push(((output + &transcript.finish(code != 0).text).trim_end().to_owned(), code));
            }
            Frame::Mark(_) | Frame::Query(_) => {}
        }
    }
    commands
}

/// The conformance cases that every shell runs print these, in this order.
fn assert_replays(report: &Report) {
    let rows = (1..=200).map(|number| format!("row {number}")).collect::<Vec<_>>().join("\n");
    let expected =
        [("42", 0), ("it's\n\n  $x!", 0), ("partial", 0), (&rows, 0), ("", 3), ("first", 3), ("end", 0), ("n4", 0)];
    assert!(!report.runs.is_empty());
    for run in &report.runs {
        let commands: Vec<_> = run.recordings.iter().flat_map(|shell| replay(shell, run.paints_frames)).collect();
        let mut rest = commands.iter();
        for (output, code) in expected {
            let found = rest.any(|command| (command.0.as_str(), command.1) == (output, code));
            assert!(found, "{} on {}: no {output:?} with code {code} in {commands:?}", run.shell, report.system);
        }
    }
}

fn read(path: &Path) -> Report {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn every_saved_report_replays() {
    let saved = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reports")).unwrap();
    assert_ne!(saved.map(|entry| assert_replays(&read(&entry.unwrap().path()))).count(), 0);
}

#[cfg(unix)]
#[actix::test]
async fn a_new_report_replays() {
    let file = tempfile::NamedTempFile::new().unwrap();
    super::report::write(file.path(), Some("sh")).await.unwrap();
    assert_replays(&read(file.path()));
}
