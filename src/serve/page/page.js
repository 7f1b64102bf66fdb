// Whatever comes from the server goes into the page as text nodes, never as markup.

const SHOWN_BYTES = 2 << 20;
const SHOWN_ROWS = 1000;
const SOLUTIONS = "application/sparql-results+json";

const $ = (id) => document.getElementById(id);
const form = $("form");
const { tools, hasData } = await (await fetch("tools.json")).json();
let running = new AbortController();

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

const chosenTool = () => tools.find((tool) => tool.name === form.elements.tool.value);
const isQuery = () => chosenTool().path === "/sparql";

function optionField({ name, help, value, choices, isList }) {
  const label = (...children) => element("label", { title: help }, ...children);
  if (!value) return label(element("input", { type: "checkbox", name }), `--${name}`);
  const field =
    choices.length && !isList
      ? element("select", { name }, ...["", ...choices].map((choice) => new Option(choice)))
      : element("input", { type: "text", name, placeholder: choices.join(",") || value, spellcheck: false });
  return label(`--${name}`, field);
}

function showTool() {
  const tool = chosenTool();
  $("about").textContent = tool.about;
  $("query").hidden = !isQuery();
  $("served").hidden = !isQuery();
  const group = (hasValue) => element("div", {}, ...tool.parameters.filter(({ value }) => !!value === hasValue).map(optionField));
  $("options").replaceChildren(group(false), group(true));
  if (!isQuery() && form.elements.source.value === "served") form.elements.source.value = "paste";
}

// The options that are set: a name, and a value unless it is a switch.
function options() {
  return [...$("options").querySelectorAll("input, select")].flatMap((field) => {
    if (field.type === "checkbox") return field.checked ? [[field.name]] : [];
    return field.value ? [[field.name, field.value]] : [];
  });
}

function plan() {
  const source = form.elements.source.value;
  const url = source === "url" ? $("url").value.trim() || $("url").placeholder : null;
  const query = isQuery() ? $("query").value : null;
  const isPasted = source === "paste";
  // Without a page to send, the body is free for a query of any length.
  const pairs = [...options(), ...(url ? [["url", url]] : []), ...(query !== null && isPasted ? [["query", query]] : [])];
  const target = new URL(`.${chosenTool().path}`, location.href);
  target.search = pairs.map((pair) => pair.map(encodeURIComponent).join("=")).join("&");
  return { url, query, isPasted, target };
}

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function showCommands() {
  const source = form.elements.source.value;
  $("html").hidden = source !== "paste";
  $("url").hidden = $("url").disabled = source !== "url";

  const { url, query, isPasted, target } = plan();
  const operands = [query, isPasted ? "page.html" : (url ?? (hasData ? "DATA..." : null))].filter((word) => word !== null);
  const flags = options().map((pair) => `--${pair.join("=")}`);
  const fence = operands.some((word) => word.startsWith("-")) ? ["--"] : [];
  $("command").textContent = [chosenTool().name, ...flags, ...fence, ...operands].map(quote).join(" ");

  target.search = target.search.replace(/[?&]query=.*/, "");
  const sendsPage = isPasted ? ["-H", "Content-Type: text/html", "--data-binary", "@page.html"] : [];
  const sendsQuery = query === null ? [] : [isPasted ? "--url-query" : "--data-urlencode", `query=${query}`];
  $("curl").textContent = ["curl", ...sendsPage, ...sendsQuery, target.href].map(quote).join(" ");
}

// Reads no more than can be shown, and keeps what came before a break.
async function readStart(response) {
  const reader = response.body.getReader();
  const pieces = [];
  let size = 0;
  let ending = "whole";
  try {
    for (let piece; ending === "whole" && !(piece = await reader.read()).done; ) {
      pieces.push(piece.value);
      size += piece.value.length;
      if (size > SHOWN_BYTES) ending = "cut";
    }
    await reader.cancel();
  } catch {
    ending = "broken";
  }
  const charset = /charset=(.*)/.exec(response.headers.get("Content-Type"))?.[1];
  return { text: new TextDecoder(charset).decode(await new Blob(pieces).arrayBuffer()), size, ending };
}

function cell(term) {
  if (!term) return element("td", {});
  const text = term.type === "bnode" ? `_:${term.value}` : term.value;
  return element("td", { className: term.type, title: term["xml:lang"] ?? term.datatype ?? "" }, text);
}

// The content for a SPARQL result, and a few words on its size.
function solutions({ head, results, boolean }) {
  if (!results) return [String(boolean), "answered"];
  const all = results.bindings;
  const row = (binding) => element("tr", {}, ...head.vars.map((name) => cell(Object.hasOwn(binding, name) && binding[name])));
  const heading = element("tr", {}, ...head.vars.map((name) => element("th", { scope: "col" }, name)));
  const table = element("table", {}, element("thead", {}, heading), element("tbody", {}, ...all.slice(0, SHOWN_ROWS).map(row)));
  const count = `${all.length.toLocaleString()} ${all.length === 1 ? "row" : "rows"}`;
  return [table, all.length > SHOWN_ROWS ? `the first ${SHOWN_ROWS.toLocaleString()} of ${count}` : count];
}

function show({ content = "", status, failure = "", report = "" }) {
  $("result").replaceChildren(content);
  $("status").textContent = status;
  $("failure").textContent = failure;
  $("failure").hidden = !failure;
  $("report").textContent = report;
}

async function ask(signal) {
  const { query, isPasted, target } = plan();
  const headers = { Accept: `${SOLUTIONS}, application/n-triples, */*;q=0.1` };
  const body = isPasted ? $("html").value : query;
  if (body !== null) headers["Content-Type"] = isPasted ? "text/html; charset=utf-8" : "application/sparql-query";
  const started = performance.now();
  const response = await fetch(target, { method: body === null ? "GET" : "POST", headers, body, signal });
  const { text, size, ending } = await readStart(response);
  if (!response.ok) return { status: `${response.status} ${response.statusText}`, failure: text };
  if (ending === "broken") return { content: text, status: "incomplete", failure: "The answer broke off; this is only its start." };
  if (ending === "cut") return { content: text, status: "only the start is shown; the command gives it all" };

  const isTable = response.headers.get("Content-Type").startsWith(SOLUTIONS) && !options().some(([name]) => name === "to");
  const [content, amount] = isTable ? solutions(JSON.parse(text)) : [text, size ? `${size.toLocaleString()} bytes` : "empty"];
  const counts = response.headers.get("Soupline-Report")?.replace(/([\w-]+);(\w+)=(\d+)/g, "$3 $1 ($2)");
  const report = [counts, response.headers.get("Soupline-Hint")].filter(Boolean).join("; ");
  return { content, status: `${amount}, ${Math.round(performance.now() - started)} ms`, report };
}

async function run(event) {
  event?.preventDefault();
  running.abort();
  const { signal } = (running = new AbortController());
  show({ status: "running…" });
  const outcome = await ask(signal).catch((error) => ({ status: "failed", failure: error.message }));
  if (!signal.aborted) show(outcome);
}

const toolChoice = ({ name }, index) =>
  element("label", {}, element("input", { type: "radio", name: "tool", value: name, checked: index === 0 }), name);
$("tools").append(...tools.map(toolChoice));
if (!hasData) $("served").lastElementChild.textContent = "What the query names with FROM";
$("tools").addEventListener("input", showTool);
form.addEventListener("input", showCommands);
form.addEventListener("submit", run);
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
showTool();
showCommands();
if (form.elements.source.value === "paste") run();
