// The four model APIs that the clients speak. For each: the tools that a request offers, the tool results that
// it brings back, and the events of a reply that calls a tool or ends the turn.

const textIn = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? JSON.stringify(part)).join("\n");

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

const anthropicReply = (block, delta, stop_reason) => [
  { type: "message_start", message: { id: "msg", role: "assistant", model: "mock", content: [], usage } },
  { type: "content_block_start", index: 0, content_block: block },
  { type: "content_block_delta", index: 0, delta },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason }, usage },
  { type: "message_stop" },
];

const anthropic = {
  path: /^\/v1\/messages(\?|$)/,
  tools: ({ tools = [] }) => tools,
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => textIn(content)),
  call: ({ name }, input, id) =>
    anthropicReply(
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
      "tool_use",
    ),
  say: (text) => anthropicReply({ type: "text", text: "" }, { type: "text_delta", text }, "end_turn"),
};

const responsesReply = (item) => [
  { type: "response.created", response: { id: "resp" } },
  { type: "response.output_item.done", item },
  { type: "response.completed", response: { id: "resp", usage } },
];

const responses = {
  path: /^\/v1\/responses$/,
  tools: ({ tools = [], input }) =>
    [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap((tool) =>
      tool.type === "namespace" ? tool.tools.map((inner) => ({ ...inner, namespace: tool.name })) : [tool],
    ),
  results: ({ input }) => input.filter(({ type }) => type?.endsWith("call_output")).map(({ output }) => textIn(output)),
  call: ({ type, name, namespace }, input, call_id) =>
    responsesReply(
      type === "custom"
        ? { type: "custom_tool_call", call_id, name, namespace, input }
        : { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(input) },
    ),
  say: (text) => responsesReply({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
};

const geminiReply = (part) => [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];

const gemini = {
  path: /:streamGenerateContent/,
  tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  results: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => functionResponse?.response ?? [])
      .map(({ output, error }) => output ?? error),
  call: ({ name }, args) => geminiReply({ functionCall: { name, args } }),
  say: (text) => geminiReply({ text }),
};

const chatReply = (delta, finish_reason) => [
  { id: "chat", choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
  { id: "chat", choices: [{ index: 0, delta: {}, finish_reason }] },
  "[DONE]",
];

const chat = {
  path: /^\/v1\/chat\/completions$/,
  tools: ({ tools = [] }) => tools.map((tool) => tool.function),
  results: ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => textIn(content)),
  call: ({ name }, input, id) =>
    chatReply(
      { tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } }] },
      "tool_calls",
    ),
  say: (content) => chatReply({ content }, "stop"),
};

export const DIALECTS = [anthropic, responses, gemini, chat];
