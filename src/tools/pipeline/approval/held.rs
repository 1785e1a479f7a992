//! Calls that were answered with `awaiting_approval`. Such a call runs once it is approved, and `poll` gets its result.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{sync::watch, time::timeout};

use super::{confirm, with_notice};
use crate::{
    approvals::{HeldCall, Ticket},
    caller::Caller,
    error::Error,
    order::Kind,
    tools::{
        Answer, Refusal, Result,
        pipeline::{self, Action, AnyTool, CallContext, Recording},
    },
};

/// By then the person who comes back no longer knows what it was for, and the client may be gone.
const MAX_WAIT: Duration = Duration::from_secs(3600);

/// Lets the call go on waiting in a task of its own, and gives the answer for now.
pub async fn hold(tool: Box<dyn AnyTool>, action: Action, call: &CallContext, mut ticket: Ticket) -> Result<Value> {
    let (finish, result) = watch::channel(None);
    let held = HeldCall { request: ticket.request.clone(), result };
    call.hub.approvals.hold(held.clone()).await?;
    let (hub, caller, name) = (call.hub.clone(), call.caller.clone(), held.request.tool);
    let resume = call.resume_later(name);
    let arguments = call.findings.arguments_after_approval();
    tokio::spawn(async move {
        let answer = timeout(MAX_WAIT, ticket.answer()).await.ok().flatten();
        let shown = ticket.request.subject.clone();
        drop(ticket);
        // The call's own row in the activity record has ended, so what happens now gets another.
        let mut recording = Recording::of(&hub, &caller, name, true, &arguments);
        let call = resume(recording.as_ref().map(Recording::findings).unwrap_or_default());
        call.findings.note_action(&action);
        recording.iter_mut().for_each(Recording::begin);
        let outcome = async {
            call.wait_for_turn(None).await?;
            let note = confirm(answer, &shown, &action, &call).await?;
            // Without the news, since this result may never be fetched.
            Ok(with_notice(json!(pipeline::run_and_record(tool, &action, &call).await?), note))
        };
        let outcome = outcome.await.map_err(|Refusal(fields)| fields);
        let (Ok(mut result) | Err(mut result)) = outcome.clone();
        pipeline::mask::mask_result(&mut result, &hub.config.secrets);
        recording
            .into_iter()
            .for_each(|recording| recording.finish(&Answer { is_error: outcome.is_err(), result: result.clone() }));
        finish.send_replace(Some(outcome));
    });
    Ok(awaiting(&held, call))
}

fn awaiting(held: &HeldCall, call: &CallContext) -> Value {
    let (request, session) = (&held.request, held.request.session(call.hub.main()));
    let mut result = json!({
        "status": "awaiting_approval",
        "notice": format!(
            "This {} call has not run: it waits for the user's approval in the terminal's browser tab ({}). \
             It runs once they allow it. Tell them, and poll for the result; send_interrupt withdraws it.",
            request.tool, request.reason
        ),
    });
    if !session.is_main() {
        result["session"] = json!(session);
    }
    result
}

/// The caller's held calls that `poll` on this call's session would give, oldest first.
fn held_calls(call: &CallContext) -> Vec<HeldCall> {
    let Caller::Ai(client) = &call.caller else { return Vec::new() };
    let session = call.slot.session.clone().unwrap_or_else(|| call.hub.main());
    let is_ours =
        |held: &HeldCall| held.request.client_id == client.id && held.request.session(call.hub.main()) == session;
    call.hub.approvals.held().into_iter().filter(is_ours).collect()
}

pub async fn poll(tool: Box<dyn AnyTool>, call: &CallContext) -> Result<Value> {
    let calls = held_calls(call);
    let decided = calls.iter().find(|held| !held.request.is_open());
    let Some(mut held) = decided.or(calls.first()).cloned() else {
        return pipeline::run(tool, &Action::Read, call).await;
    };
    // The held call takes a new turn, after this one.
    call.note_start();
    let limit = call.time_left(tool.time_limit().unwrap_or(call.hub.config.settings.interactive.max_s));
    let Ok(outcome) = timeout(limit, held.outcome()).await else {
        let running = json!({ "status": "running", "state": "RUNNING", "exit_code": null, "output": "" });
        return Ok(if held.request.is_open() { awaiting(&held, call) } else { running });
    };
    call.hub.approvals.release(&held).await?;
    let start = outcome.map_err(Refusal)?;
    // A background command names another session.
    let goes_on_here = start["state"] == "RUNNING"
        && start["session"].as_str().is_none_or(|name| name == held.request.session(call.hub.main()).as_str());
    if !goes_on_here {
        return Ok(start);
    }
    let mut rest =
        with_notice(pipeline::run(tool, &Action::Read, call).await?, start["notice"].as_str().map(Into::into));
    let outputs = [&start, &rest].map(|result| result["output"].as_str().unwrap_or_default());
    rest["output"] = outputs.into_iter().filter(|output| !output.is_empty()).collect::<Vec<_>>().join("\n").into();
    if let Some(Value::Array(earlier)) = start.get("person_commands") {
        rest["person_commands"] =
            earlier.iter().chain(rest["person_commands"].as_array().into_iter().flatten()).cloned().collect();
    }
    Ok(rest)
}

/// A session's held call keeps its place, as a running command does. Gives one that has ended unseen.
pub fn earlier_call(action: &Action, call: &CallContext, needs_approval: bool) -> Result<Option<HeldCall>> {
    let acts = needs_approval || matches!(action, Action::Run { .. } | Action::WriteFile { .. } | Action::Type { .. });
    let (ended, waiting): (Vec<_>, Vec<_>) =
        held_calls(call).into_iter().filter(|_| acts).partition(HeldCall::has_ended);
    let is_in_the_way =
        |held: &&HeldCall| held.request.is_open() && held.request.is_in_session() && call.slot.session.is_some();
    match waiting.iter().find(is_in_the_way) {
        Some(held) => Err(Error::Busy(format!(
            "an earlier {} call in this session waits for the user's approval, so this one was not run; poll for it, or withdraw it with send_interrupt",
            held.request.tool
        ))
        .into()),
        None => Ok(ended.into_iter().next()),
    }
}

pub async fn tell_of(earlier: Option<HeldCall>, result: Value, call: &CallContext) -> Result<Value> {
    let Some(held) = earlier else { return Ok(result) };
    call.hub.approvals.release(&held).await?;
    let (Ok(mut fields) | Err(mut fields)) = held.result.borrow().clone().unwrap_or(Ok(Value::Null));
    // These can be long, and get_command_output has them.
    fields
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|name, _| !["output", "stdout", "stderr", "screen"].contains(&name.as_str())));
    let notice =
        format!("The earlier {} call that awaited approval gave: {:.3000}", held.request.tool, fields.to_string());
    Ok(with_notice(result, Some(notice)))
}

/// An interrupt, restart or close takes back what the caller has asked for in that session. This comes before the
/// call's turn, which would wait for the very call that it withdraws. Gives the answer if there is no more to do.
pub async fn withdraw_if_asked(call: &CallContext) -> Result<Option<Value>> {
    let (Caller::Ai(client), Kind::Interrupt | Kind::Reset) = (&call.caller, call.slot.kind) else { return Ok(None) };
    let mut withdrew_only_commands = None;
    for request in call.hub.approvals.waiting() {
        if request.client_id == client.id
            && call.slot.session.as_ref().is_none_or(|name| *name == request.session(call.hub.main()))
            && call.hub.approvals.withdraw(&request).await?
        {
            *withdrew_only_commands.get_or_insert(true) &= !request.is_input();
        }
    }
    let notice = "The call that waited for approval was withdrawn, and will not run. Ctrl+C was not pressed.";
    let is_done = withdrew_only_commands == Some(true) && call.slot.kind == Kind::Interrupt;
    Ok(is_done.then(|| json!({ "status": "withdrawn", "notice": notice })))
}
