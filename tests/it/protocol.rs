//! MCP itself: every revision, on standard input and output and over HTTP.

use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use crate::harness::*;

const SUM: &str = "1 + 1";

fn revisions(with_initialize: bool) -> impl Iterator<Item = &'static str> {
    let known = ProtocolVersion::KNOWN_VERSIONS.iter();
    known.filter(move |revision| revision.has_initialize() == with_initialize).map(ProtocolVersion::as_str)
}

fn hello(revision: &str) -> Value {
    json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": { "name": "tests", "version": "1" } })
}

/// What each request carries in place of `initialize`.
fn meta(revision: &str) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "tests", "version": "1" },
    })
}

fn ask(t: &mut Terminal, method: &str, params: Value) -> Value {
    let request = t.request(method, params);
    t.reply(request)
}

/// Clients before 2025-06-18 read only the text.
#[track_caller]
fn assert_is_the_sum(reply: &Value) {
    let text: Value = serde_json::from_str(reply["result"]["content"][0]["text"].as_str().expect("no text")).unwrap();
    assert_eq!(expect!(text, "output": "2", "exit_code": 0), reply["result"]["structuredContent"]);
}

#[test]
fn every_revision_is_served_on_standard_input() {
    let mut t = Terminal::new();
    // One shell serves them all.
    let _serve = Serve::start(&t, &["serve"]);
    let mut call = json!({ "name": "execute_command", "arguments": { "command": SUM } });
    for revision in revisions(true) {
        t.spawn(&["mcp"]);
        expect!(ask(&mut t, "initialize", hello(revision))["result"], "protocolVersion": revision);
        t.send(json!({ "method": "notifications/initialized" }));
        assert_is_the_sum(&ask(&mut t, "tools/call", call.clone()));
        t.stop();
    }
    for revision in revisions(false) {
        call["_meta"] = meta(revision);
        t.spawn(&["mcp"]);
        assert_is_the_sum(&ask(&mut t, "tools/call", call.clone()));
        let found = ask(&mut t, "server/discover", json!({ "_meta": meta(revision) }))["result"].take();
        assert_has(&found["instructions"], "PowerShell");
        let listed = ask(&mut t, "tools/list", json!({ "_meta": meta(revision) }))["result"].take();
        expect!(listed["tools"][0], "name": "execute_command");
        assert!(listed["ttlMs"].is_number() && listed["cacheScope"].is_string(), "this revision requires both");
        t.stop();
    }
}

#[test]
fn a_client_that_names_no_revision_is_told_so_and_an_unknown_one_gets_ours() {
    let mut t = Terminal::new();
    t.spawn(&["mcp"]);
    assert_has(&ask(&mut t, "tools/list", json!({}))["error"]["message"], "protocolVersion");
    let offered = ask(&mut t, "initialize", hello("2099-01-01"))["result"].take();
    expect!(offered, "protocolVersion": ProtocolVersion::LATEST_WITH_INITIALIZE);
}

#[test]
fn every_revision_is_served_over_http() {
    let t = Terminal::new();
    let serve = Serve::start(&t, &["serve"]);
    let params = json!({ "name": "execute_command", "arguments": { "command": SUM } });
    let mut call = json!({ "id": 2, "method": "tools/call", "params": params });
    for revision in revisions(true) {
        let greeted = serve.post(json!({ "id": 1, "method": "initialize", "params": hello(revision) }), &[]);
        expect!(greeted.messages[0]["result"], "protocolVersion": revision);
        let headers = [("Mcp-Session-Id", greeted.session.as_deref().unwrap()), ("MCP-Protocol-Version", revision)];
        assert_eq!(serve.post(json!({ "method": "notifications/initialized" }), &headers).status, 202);
        assert_is_the_sum(&serve.post(call.clone(), &headers).messages[0]);
    }
    for revision in revisions(false) {
        call["params"]["_meta"] = meta(revision);
        let headers =
            [("MCP-Protocol-Version", revision), ("Mcp-Method", "tools/call"), ("Mcp-Name", "execute_command")];
        assert_is_the_sum(&serve.post(call.clone(), &headers).messages[0]);
    }
}

#[test]
fn http_needs_the_token_and_our_own_host_and_origin() {
    let t = Terminal::new();
    let serve = Serve::start(&t, &["serve"]);
    let own = format!("http://localhost:{}", serve.port());
    let cases = [
        (("Origin", own.as_str()), 200),
        (("Authorization", ""), 401),
        (("Authorization", "Bearer wrong"), 401),
        (("Origin", "https://other.example"), 403),
        (("Host", "other.example"), 403),
    ];
    for (header, status) in cases {
        let message = json!({ "id": 1, "method": "initialize", "params": hello("2025-06-18") });
        assert_eq!(serve.post(message, &[header]).status, status, "{header:?}");
    }
}

#[test]
fn wrong_requests_are_answered_and_the_server_goes_on() {
    let mut t = Terminal::new();
    expect!(ask(&mut t, "no/such", json!({}))["error"], "code": -32601);
    expect!(ask(&mut t, "tools/call", json!({ "name": "get_ai_view" }))["error"], "code": -32602);
    assert_has(&t.refused("save_script", json!({ "name": "x" }))["error"], "`content`");
    assert_has(&t.refused("list_scripts", json!({ "nme": "x" }))["error"], "`nme`");
    assert_has(&t.refused("list_conversations", json!({ "limit": "many" }))["error"], "`limit`");
    expect!(t.call("list_sessions", json!({})), "sessions": []);
}

#[test]
fn listing_the_tools_starts_nothing() {
    let mut t = Terminal::new();
    let tools = ask(&mut t, "tools/list", json!({}))["result"]["tools"].take();
    for tool in tools.as_array().unwrap() {
        // Claude Desktop has dropped tools with longer ones.
        assert!((1..1200).contains(&tool["description"].as_str().unwrap().len()), "{tool}");
        assert_eq!((&tool["inputSchema"]["type"], &tool["outputSchema"]["type"]), (&json!("object"), &json!("object")));
        assert!(tool["annotations"]["readOnlyHint"].is_boolean(), "{tool}");
    }
    assert!(!t.home.join("commands.db").exists() && !t.home.join("token").exists());
}

#[test]
fn the_core_set_has_only_the_first_sixteen_tools() {
    let mut t = Terminal::new();
    t.config["claude"]["tools"] = "core".into();
    assert_eq!(ask(&mut t, "tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 16);
    expect!(ask(&mut t, "tools/call", json!({ "name": "list_sessions" }))["error"], "code": -32602);
}
