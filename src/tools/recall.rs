//! For the page: the text that puts a past command or a saved script on the person's command line.

use anyhow::{Context, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallContext, Result, Tool};
use crate::{
    id::SessionName,
    shell::{ScriptCall, Shell},
    store::Store,
};

/// Gives a past command's whole text, or a script's call, and loads the scripts that it calls into the shell.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PrepareCommand {
    #[serde(default)]
    session: SessionName,
    command_id: Option<String>,
    script: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Prepared {
    command: String,
}

impl Tool for PrepareCommand {
    type Output = Prepared;

    async fn run(self, call: &CallContext) -> Result<Prepared> {
        let session = call.hub.session(self.session).await?;
        let shell = session.shell.clone();
        let prepared = call.hub.store(move |store| match (self.command_id, self.script) {
            (Some(id), None) => {
                let found = store.command(&id)?.with_context(|| format!("there is no command `{id:.80}`"))?;
                let scripts = scripts_called_by(&found.row.command_text, &shell, store)?;
                Ok((found.row.command_text, scripts))
            }
            (None, Some(name)) => script_call(&name, &shell, store).map(|call| (call.command.clone(), vec![call])),
            _ => Err(anyhow!("give either `command_id` or `script`")),
        });
        let (command, scripts) = prepared.await?;
        scripts.into_iter().for_each(|script| session.load_script(script));
        Ok(Prepared { command })
    }
}

fn script_call(name: &str, shell: &Shell, store: &mut Store) -> anyhow::Result<ScriptCall> {
    shell.script(name, &store.script(name)?.content.unwrap_or_default(), &[])
}

/// Looks for each script's call in the text, since the person may have edited the call or added to it.
fn scripts_called_by(command: &str, shell: &Shell, store: &mut Store) -> anyhow::Result<Vec<ScriptCall>> {
    let (mut called, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let scripts;
        (scripts, next) = store.scripts("", offset)?;
        for script in scripts {
            if command.contains(&shell.script(&script.name, "", &[])?.command) {
                called.push(script_call(&script.name, shell, store)?);
            }
        }
    }
    Ok(called)
}
