//! The approval stage: refuses what a rule denies, and lets what needs approval wait for the owner.

mod diff;
mod held;
mod review;

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

pub use self::{held::withdraw_if_asked, review::InnerShell};
use super::{Action, AnyTool, CallContext, authorise::authorise};
use crate::{
    approvals::{Answer, Decision, Request, Subject},
    caller::Caller,
    error::Error,
    tools::{Refusal, Result},
};

/// Runs the tool, unless the call is refused or has to wait for longer than its time limit.
pub async fn run_if_allowed(
    name: &'static str,
    tool: Box<dyn AnyTool>,
    action: Action,
    call: CallContext,
) -> Result<Value> {
    let Caller::Ai(client) = &call.caller else { return super::run(tool, &action, &call).await };
    if name == "poll" {
        return held::poll(tool, &call).await;
    }
    let review = review::review(&action, &call).await?;
    if let Some((_, verdict)) = review.as_ref().filter(|(_, verdict)| verdict.decision == Decision::Deny) {
        return Err(denied(format!("it was not run, because of {}", verdict.reason())));
    }
    let earlier = held::earlier_call(&action, &call, review.is_some())?;
    let Some((mut subject, verdict)) = review else {
        return held::tell_of(earlier, super::run(tool, &action, &call).await?, &call).await;
    };
    subject.diff = diff::of(&action, &call).await?;
    let mut ticket = call.hub.approvals.ask(Request::new(name, client, subject, verdict)).await?;
    call.hub.show_request(call.slot.session.as_ref()).await;
    let result = match timeout(wait_limit(&*tool, &call), ticket.answer()).await {
        Ok(answer) => {
            let note = confirm(answer, &ticket.request.subject, &action, &call).await?;
            with_notice(super::run(tool, &action, &call).await?, note)
        }
        Err(_) => held::hold(tool, action, &call, ticket).await?,
    };
    held::tell_of(earlier, result, &call).await
}

fn wait_limit(tool: &dyn AnyTool, call: &CallContext) -> Duration {
    call.time_left(tool.time_limit().unwrap_or(call.hub.config.settings.shell.timeout))
}

/// Passes if the owner allowed it and all is still as they saw it. Gives their note, as a notice.
async fn confirm(
    answer: Option<Answer>,
    shown: &Subject,
    action: &Action,
    call: &CallContext,
) -> Result<Option<String>> {
    let Some(Answer { allow, note, .. }) = answer else {
        return Err(denied("it was not run: its request for approval was withdrawn, or got no answer in time".into()));
    };
    let note = note.map(|note| format!("The user's note: {note}"));
    if !allow {
        let advice = note.unwrap_or_else(|| "Do not try it another way; ask them what they want.".into());
        return Err(denied(format!("the user refused this, so it was not run. {advice}")));
    }
    // The person may have taken control meanwhile.
    authorise(action, call).await?;
    if !review::is_unchanged(shown, action, call).await? {
        return Err(Error::Refused(
            "it was approved but not run, because its directory, shell, program or file changed while it waited; look again, and repeat the call if it still fits".into(),
        )
        .into());
    }
    Ok(note)
}

fn denied(message: String) -> Refusal {
    Refusal(json!({ "error": message, "status": "denied" }))
}

fn with_notice(mut result: Value, notice: Option<String>) -> Value {
    if let Some(notice) = notice {
        let later = result["notice"].as_str().unwrap_or_default();
        result["notice"] = format!("{notice}\n{later}").trim_end().into();
    }
    result
}
