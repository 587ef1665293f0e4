// The main job from Node.js, with nothing but the protos. Needs RAPPORT_KEY, and:
//   npm install @grpc/grpc-js @grpc/proto-loader
const { randomUUID } = require("node:crypto");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const protos = loader.loadSync(
  ["rapport/v1/context_assembly.proto", "rapport/v1/people_facts.proto"],
  { includeDirs: [path.join(__dirname, "../../protos")], enums: String },
);
const { v1 } = grpc.loadPackageDefinition(protos).rapport;
const { RAPPORT_ADDRESS: address = "127.0.0.1:50051", RAPPORT_KEY: key } = process.env;
const context = new v1.ContextAssembly(address, grpc.credentials.createInsecure());
const facts = new v1.PeopleFacts(address, grpc.credentials.createInsecure());

function call(service, method, credential, request) {
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${credential}`);
  return new Promise((resolve, reject) =>
    service[method](request, metadata, { deadline: Date.now() + 10_000 }, (error, response) =>
      error ? reject(error) : resolve(response),
    ),
  );
}

async function main() {
  const who = {
    agentId: "omni",
    speaker: { connector: "example", externalId: "noor", displayName: "Noor" },
    conversation: { id: "chat-with-noor", kind: "CONVERSATION_KIND_DIRECT" },
  };
  const message = { id: randomUUID(), text: "Keep it concise." };
  const turn = await call(context, "beginTurn", key, { ...who, message });
  await call(facts, "remember", turn.turnToken, { text: "prefers concise answers" });
  console.log((await call(context, "getSenderContext", key, who)).context.text);

  const runId = randomUUID();
  const run = await call(context, "startRun", key, { runId, turnId: turn.turnId });
  console.log(run.runContext.text);
  const children = { parentRunId: runId, runIds: [`${runId}/child`] };
  console.log((await call(context, "delegate", key, children)).runContext.text);
}

main();
