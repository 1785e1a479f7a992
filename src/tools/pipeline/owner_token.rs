//! Keeps the owner's token, which can approve, out of what the AI is given while approvals are on.

use serde_json::Value;

use crate::actors::Hub;

pub async fn remove(result: &mut Value, hub: &Hub) {
    if hub.approvals.settings().is_on()
        && let Ok(site) = hub.site().await
    {
        remove_from(result, &site.token);
    }
}

fn remove_from(value: &mut Value, token: &str) {
    match value {
        // The page's address works without it in a browser that has been there.
        Value::String(text) if text.contains(token) => {
            let in_address = format!("#token={token}");
            *text = text
                .replace(&format!("{in_address}&"), "#")
                .replace(&in_address, "")
                .replace(token, "[the owner's token]");
        }
        Value::Array(items) => items.iter_mut().for_each(|item| remove_from(item, token)),
        Value::Object(fields) => fields.values_mut().for_each(|field| remove_from(field, token)),
        _ => {}
    }
}
