//! Calls as real clients and models make them, and several clients of one server.

use serde_json::json;

use crate::harness::*;

#[test]
fn arguments_are_read_as_models_write_them() {
    let mut t = Terminal::new();
    let loose = json!({ "timeout": "50", "max_output_bytes": 4000.0, "interactive": "false", "session": null, "wait_for_previous": true });
    let id = expect!(t.run_with("1..3", loose), "output": "1\n2\n3")["command_id"].take();
    let page = json!({ "command_id": id, "offset": "1", "limit": 1.0, "explanation": "to see", "reason": "none" });
    expect!(t.call("get_command_output", page), "output": "2");
    assert_has(&t.refused("execute_command", json!({ "command": "1", "workdir": "x" }))["error"], "workdir");
    assert_has(&t.refused("execute_command", json!({ "command": "1", "timeout": "soon" }))["error"], "`timeout`");
}

#[test]
fn arguments_that_are_nested_deep_are_refused() {
    let deep = (0..200).fold(json!([]), |inner, _| json!([inner]));
    assert_has(&Terminal::new().refused("execute_command", json!({ "command": deep }))["error"], "`command`");
}

#[test]
fn the_tool_list_names_the_shell_and_stays_small() {
    let mut t = Terminal::new();
    let request = t.request("tools/list", json!({}));
    let mut tools = t.reply(request)["result"]["tools"].take();
    assert_has(&tools[0]["description"], "PowerShell");
    expect!(tools[0]["_meta"], "anthropic/alwaysLoad": true);
    tools.as_array_mut().unwrap().iter_mut().for_each(|tool| tool["outputSchema"] = json!(null));
    assert!(tools.to_string().len() <= 16_000, "{} bytes", tools.to_string().len());
}

#[test]
fn closing_the_input_in_mid_call_ends_the_server_and_its_shell() {
    let mut t = Terminal::new();
    t.begin("execute_command", json!({ "command": "Set-Content started $PID; Start-Sleep 600", "timeout": 600 }));
    let shell = t.number_in("started");
    t.stop();
    eventually("its shell has ended", || !is_alive(shell));
}
