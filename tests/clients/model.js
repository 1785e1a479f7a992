// A model on loopback that does what a test tells it, in Anthropic's, OpenAI's and Gemini's wire formats.

import { on, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const flatten = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : content);

/** Each format: the tools that a request offers, its last tool result, and the events of a reply. */
const FORMATS = {
  '/messages': {
    tools: (request) => request.tools ?? [],
    result(request) {
      const parts = request.messages.flatMap((message) => message.content);
      return flatten(parts.findLast((part) => part.type === 'tool_result')?.content);
    },
    events(id, { tool, args, say }) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const block = tool ? { type: 'tool_use', id, name: tool.name, input: {} } : { type: 'text', text: '' };
      const delta = tool
        ? { type: 'input_json_delta', partial_json: JSON.stringify(args) }
        : { type: 'text_delta', text: say };
      return [
        {
          type: 'message_start',
          message: { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
        },
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ];
    },
  },
  '/responses': {
    tools: (request) =>
      (request.tools ?? []).flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool),
    result: (request) => flatten(request.input.findLast((item) => item.type === 'function_call_output')?.output),
    events(id, { tool, args, say }) {
      const item = tool
        ? {
            type: 'function_call',
            call_id: id,
            name: tool.name,
            namespace: tool.namespace,
            arguments: JSON.stringify(args),
          }
        : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: say }] };
      return [
        { type: 'response.created', response: { id } },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id } },
      ];
    },
  },
  ':streamGenerateContent': {
    tools: (request) => (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
    result(request) {
      const parts = request.contents.flatMap((content) => content.parts);
      const response = parts.findLast((part) => part.functionResponse)?.functionResponse.response;
      return response?.output ?? response?.error;
    },
    events(_id, { tool, args, say }) {
      const part = tool ? { functionCall: { name: tool.name, args } } : { text: say };
      return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
    },
  },
};

export class Model {
  /** The body of the request that waits for a reply. */
  request;
  #server = createServer((request, response) => this.#receive(request, response));
  #turns = on(this.#server, 'turn');
  #turn;
  #replies = 0;

  static async start() {
    const model = new Model();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  get tools() {
    return this.#turn.format.tools(this.request);
  }

  /** A client puts the server's name before each tool's. */
  tool(name) {
    const isOurs = (tool) => new RegExp(`pwsh.terminal_+${name}$`).test(`${tool.namespace}_${tool.name}`);
    const found = this.tools.find(isOurs) ?? this.tools.find((tool) => tool.name === name);
    if (!found) throw new Error(`${name} is not among ${this.tools.map((tool) => tool.name ?? tool.type)}`);
    return found;
  }

  /** Waits for the client's next request, and gives the tool result in it. */
  async asked() {
    [this.#turn] = (await this.#turns.next()).value;
    this.request = this.#turn.body;
    return this.#turn.format.result(this.request);
  }

  begin(name, args) {
    this.#reply(this.#turn, { tool: this.tool(name), args });
  }

  /** Calls a tool, and gives the text that the model gets back. */
  call(name, args = {}) {
    this.begin(name, args);
    return this.asked();
  }

  finish() {
    this.#reply(this.#turn, { say: 'Done.' });
  }

  /** Makes whatever waits for a request throw. */
  fail(error) {
    if (this.#server.listenerCount('error') > 0) this.#server.emit('error', error);
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  async #receive(request, response) {
    const path = new URL(request.url, this.url).pathname;
    const format = Object.entries(FORMATS).find(([ending]) => path.endsWith(ending))?.[1];
    const json = await text(request);
    if (!format || request.method !== 'POST') return response.writeHead(404).end();
    const turn = { format, body: JSON.parse(json), response };
    // A request without tools is the client's own errand, such as a title for the conversation.
    if (format.tools(turn.body).length === 0) this.#reply(turn, { say: 'A test' });
    else this.#server.emit('turn', turn);
  }

  #reply({ format, response }, reply) {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    for (const event of format.events(`reply_${++this.#replies}`, reply)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}
