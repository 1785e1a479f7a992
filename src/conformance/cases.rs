//! The cases, in the order in which they run.

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use regex::Regex;

use super::{Case, PATIENCE, Target, ended_with};
use crate::{
    command::{Call, Input, State, Wait},
    shell::INTERRUPTED,
};

macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        &[$(Case { name: stringify!($case), run: |target| Box::pin($case(target)) }),*]
    };
}

pub const CASES: &[Case] = cases![
    state_carries_over,
    output_is_exact,
    each_command_has_its_own_exit_code,
    long_text_arrives_whole,
    unfinished_text_runs_nothing,
    output_cannot_forge_a_mark,
    a_change_of_directory_is_reported,
    commands_sent_together_keep_their_own_output,
    a_question_is_seen_and_answered,
    ctrl_c_ends_a_silent_command,
    the_hooks_survive_changes_to_the_shell,
];

async fn state_carries_over(target: &Target) -> Result<()> {
    target.gives(target.says.set_variable, "", 0).await?;
    target.gives(target.says.show_variable, "42", 0).await
}

async fn output_is_exact(target: &Target) -> Result<()> {
    target.gives(target.says.print_block, "it's\n\n  $x!", 0).await?;
    target.gives(target.says.print_partial_line, "partial", 0).await?;
    let rows: Vec<String> = (1..=200).map(|number| format!("row {number}")).collect();
    target.gives(target.says.print_rows, &rows.join("\n"), 0).await?;
    if let Some(command) = target.says.print_unicode {
        target.gives(command, "é 日本", 0).await?;
    }
    Ok(())
}

async fn each_command_has_its_own_exit_code(target: &Target) -> Result<()> {
    target.gives(target.says.fail_with_3, "", 3).await?;
    target.gives(&format!("{} nothing", target.says.comment), "", 0).await?;
    target.gives(&format!("echo first\r\n{}\r\n", target.says.fail_with_3), "first", 3).await?;
    target.gives("echo fine", "fine", 0).await
}

async fn long_text_arrives_whole(target: &Target) -> Result<()> {
    let comments = format!("{} {}\n", target.says.comment, "x".repeat(5000)).repeat(10);
    target.gives(&format!("{comments}echo end"), "end", 0).await
}

async fn unfinished_text_runs_nothing(target: &Target) -> Result<()> {
    for rest in target.says.unfinished {
        let result = target.run(&format!("echo r'a'n\n{rest}")).await?;
        let failed = result.exit_code.is_some_and(|code| code != 0);
        ensure!(
            failed && !result.output.is_empty() && !result.output.lines().any(|line| line == "ran"),
            "{rest}: {result:?}"
        );
    }
    Ok(())
}

async fn output_cannot_forge_a_mark(target: &Target) -> Result<()> {
    let Some(command) = target.says.print_false_marks else { return Ok(()) };
    target.gives(&format!("{command}\n{}", target.says.fail_with_3), "after", 3).await
}

async fn a_change_of_directory_is_reported(target: &Target) -> Result<()> {
    let before = target.run("echo here").await?.cwd.unwrap_or_default();
    let parent = target.run("cd ..").await?.cwd.unwrap_or_default();
    let name = before.strip_prefix(&parent).unwrap_or_default().trim_start_matches(['/', '\\']);
    ensure!(!name.is_empty(), "`cd ..` did not lead to the parent of the directory that was reported before");
    let back = target.run(&format!("cd \"{name}\"")).await?.cwd;
    ensure!(back == Some(before), "going back did not lead to the first directory");
    Ok(())
}

async fn commands_sent_together_keep_their_own_output(target: &Target) -> Result<()> {
    let echo = async |number: u32| target.gives(&format!("echo n{number}"), &format!("n{number}"), 0).await;
    try_join_all((0..5).map(echo)).await.map(drop)
}

async fn a_question_is_seen_and_answered(target: &Target) -> Result<()> {
    let asked = target.run(target.says.ask).await?;
    let prompt = asked.tail.as_deref().map(str::trim_end);
    ensure!((asked.state, prompt) == (State::AwaitingInput, Some("Name:")), "the question was not seen: {asked:?}");
    let answer = Input::Text { text: "Ada".into(), enter: true };
    ended_with(&target.session.call(Call::Type(answer, Wait::up_to(PATIENCE))).await?, "hi Ada", 0)
}

async fn ctrl_c_ends_a_silent_command(target: &Target) -> Result<()> {
    let wait = Wait { expect: Some(Regex::new("begun")?), ..Wait::up_to(PATIENCE) };
    let begun = target.start(target.says.hang, wait).await?;
    ensure!(begun.output == "begun" && begun.state != State::Exited, "it was not seen running: {begun:?}");
    target.session.call(Call::Interrupt).await?;
    let ended = target.session.call(Call::Poll(Wait::up_to(PATIENCE))).await?;
    ensure!(ended.exit_code == Some(INTERRUPTED), "it did not end with {INTERRUPTED}: {ended:?}");
    target.gives("echo next", "next", 0).await
}

async fn the_hooks_survive_changes_to_the_shell(target: &Target) -> Result<()> {
    for change in target.says.changes {
        target.gives(change, "", 0).await?;
        target.gives(target.says.fail_with_3, "", 3).await?;
        target.gives("echo fine", "fine", 0).await?;
    }
    Ok(())
}
