//! Turns in a conversation with a running program.

use serde_json::{Value, json};

use super::Terminal;

impl Terminal {
    #[track_caller]
    pub fn answer(&mut self, text: &str) -> Value {
        self.call("send_input", json!({ "text": text }))
    }

    #[track_caller]
    pub fn press(&mut self, keys: &[&str]) -> Value {
        self.call("send_keys", json!({ "keys": keys }))
    }

    #[track_caller]
    pub fn poll(&mut self) -> Value {
        self.call("poll", json!({}))
    }

    /// A PowerShell statement that is silent until `open_gate` is called with this name.
    pub fn gate(name: &str) -> String {
        format!("while (-not [IO.File]::Exists(\"$PWD/{name}\")) {{ Start-Sleep -Milliseconds 50 }}")
    }

    pub fn open_gate(&self, name: &str) {
        self.file(name, "");
    }
}

/// Asserts that the program printed `output`, and waits at the prompt `tail` with its input showing.
#[track_caller]
pub fn assert_asks(result: Value, output: &str, tail: &str) {
    assert_turn(&result, output, tail, Value::Null);
}

#[track_caller]
pub fn assert_asks_secret(result: Value, output: &str, tail: &str) {
    assert_turn(&result, output, tail, true.into());
}

#[track_caller]
pub fn assert_ends(result: Value, output: &str, code: i32) {
    let found = json!([result["state"], result["output"], result["tail"], result["exit_code"]]);
    assert_eq!(found, json!(["EXITED", output, null, code]), "{result}");
}

#[track_caller]
fn assert_turn(result: &Value, output: &str, tail: &str, hidden: Value) {
    let found = json!([result["state"], result["output"], result["tail"], result["hidden_input"], result["exit_code"]]);
    assert_eq!(found, json!(["AWAITING_INPUT", output, (!tail.is_empty()).then_some(tail), hidden, null]), "{result}");
}
