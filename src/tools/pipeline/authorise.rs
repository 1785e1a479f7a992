//! Whether the caller may carry out an action now.

use super::{Action, CallContext};
use crate::{
    command::Holder,
    error::{Error, Result},
};

/// Commands and input are checked by their session, since control can change while they wait for its prompt.
pub async fn authorise(action: &Action, call: &CallContext) -> Result<()> {
    if !call.caller.is_ai() || matches!(action, Action::Read | Action::Manage) {
        return Ok(());
    }
    if call.hub.is_paused().await? {
        return Err(Error::Busy(
            "the person has paused the AI everywhere, so nothing was done; you can read, and ask them to end the pause in the page"
                .into(),
        ));
    }
    let Action::Control { session: target } = action else { return Ok(()) };
    for session in call.hub.sessions().await? {
        let is_target = target.as_ref().is_none_or(|name| *name == session.name);
        if is_target && session.describe().await.is_ok_and(|row| row.holder == Holder::Person) {
            return Err(Error::Busy(format!(
                "the person has taken control of `{}`; you can only read it until they hand it back",
                session.name
            )));
        }
    }
    Ok(())
}
