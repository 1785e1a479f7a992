//! The MCP server, over any transport: the tool list, the instructions, progress and cancellation.

mod elicitation;

use std::time::Duration;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use tokio::time::{Instant, sleep};

use crate::{
    actors::Hub,
    caller::{Caller, Client},
    config::ToolSet,
    platform,
    tools::{self, Answer, ToolCall},
};

/// Clients that renew their timeout on progress need only hear this often.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Where tool calls are carried out.
pub trait Backend: Clone + Send + Sync + 'static {
    /// Whether its clients come over HTTP, and not over standard input.
    const IS_HTTP: bool = false;

    fn call(&self, call: ToolCall, client: Client) -> impl Future<Output = Answer> + Send;
    /// For what the client's user answers. It starts no server.
    fn call_as_owner(&self, call: ToolCall) -> impl Future<Output = Answer> + Send;
    /// The client as the server knows it, once it has made a call.
    fn known_as(&self, client: Client) -> impl Future<Output = Client> + Send {
        async { client }
    }
    /// How the default shell is described to a model.
    fn shell_guide(&self) -> Option<String>;
    fn tool_set(&self) -> ToolSet;
}

impl Backend for Hub {
    const IS_HTTP: bool = true;

    fn call(&self, call: ToolCall, client: Client) -> impl Future<Output = Answer> + Send {
        call.run(self, Caller::Ai(client))
    }

    fn call_as_owner(&self, call: ToolCall) -> impl Future<Output = Answer> + Send {
        call.run(self, Caller::Person)
    }

    fn shell_guide(&self) -> Option<String> {
        self.shell().ok().map(|shell| shell.guide().to_owned())
    }

    fn tool_set(&self) -> ToolSet {
        self.config.settings.claude.tools
    }
}

/// One client's connection.
pub struct Handler<B> {
    backend: B,
    id: String,
    dialogs: elicitation::Dialogs,
}

impl<B: Backend> Handler<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, id: Client::random_id(), dialogs: Default::default() }
    }

    fn system(&self) -> String {
        let shell = self.backend.shell_guide();
        let shell = shell.as_deref().unwrap_or("a shell that could not be started (any call says why)");
        format!("It runs {shell} on {}: write commands in that dialect.", platform::OS_NAME)
    }

    fn client(&self, context: &RequestContext<RoleServer>) -> Client {
        let name = context.client_info().map(|info| info.name).unwrap_or_default();
        // Stateless HTTP makes a handler for each request, so there only the name tells clients apart.
        let is_stateless = B::IS_HTTP && context.meta.client_info().is_some();
        Client::new(if is_stateless { &name } else { &self.id }, &name)
    }
}

impl<B: Backend> ServerHandler for Handler<B> {
    fn get_info(&self) -> ServerConfig {
        let instructions = format!(
            "One real, persistent terminal that you share with the user, who sees it live in a browser tab and can type too. \
             {} Use execute_command. Its state says what to do next: \
             EXITED, read exit_code; AWAITING_INPUT, answer with send_input; RUNNING or IDLE, wait with one poll or go on \
             elsewhere, since a later result lists it under `finished`. Start servers with background: true. Tools take \
             `session` (default main) for more terminals. `person_commands` tells what the user ran meanwhile. When \
             hidden_input is true, ask the user to type the password in the tab.",
            self.system()
        );
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list(self.backend.tool_set(), &self.system())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !tools::is_offered(self.backend.tool_set(), &request.name) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{:.80}`", request.name), None));
        }
        let call = ToolCall::lenient(request.name.into(), request.arguments.unwrap_or_default());
        let Answer { is_error, result } = tokio::select! {
            biased;
            () = context.ct.cancelled() => Answer::refusal(anyhow::anyhow!("the call was cancelled")),
            answer = self.backend.call(call, self.client(&context)) => answer,
            never = self.dialogs.open_while_waiting(&self.backend, self.client(&context), &context) => match never {},
            never = report_progress(&context) => match never {},
        };
        Ok(if is_error { CallToolResult::structured_error(result) } else { CallToolResult::structured(result) }.into())
    }
}

/// Goes on until it is dropped, so that no report follows the result.
async fn report_progress(context: &RequestContext<RoleServer>) -> std::convert::Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let began = Instant::now();
    sleep(PROGRESS_INTERVAL / 2).await;
    loop {
        let seconds = began.elapsed().as_secs();
        let report =
            ProgressNotificationParam::new(token.clone(), seconds as f64).with_message(format!("waited {seconds} s"));
        // A client that has gone cancels the call by itself.
        let _ = context.peer.notify_progress(report).await;
        sleep(PROGRESS_INTERVAL).await;
    }
}
