// The part of Node.java that a drain needs, over the protocol of NodeMain.java.
import { createInterface } from "node:readline";
import { Logger, makeWorkerUtils, run } from "graphile-worker";
import pg from "pg";

// The settings with which graphile-worker's documentation gets its best figure.
const worker = {
  concurrentJobs: 24,
  maxPoolSize: 25,
  localQueue: { size: 500 },
  completeJobBatchDelay: 0,
  failJobBatchDelay: 0,
};
const LOAD_CHUNK = 2000;
const NOTE = "Please ring the bell twice and leave the parcel with the neighbour at number 124 if nobody is at home.";

const logger = new Logger(() => (level, message) => {
  if (level === "error") console.error(message);
});

let options, utils, runner, handled;

function order(index) {
  return {
    number: 1_000_000_000 + index,
    customer: `customer-${1000 + (index % 9000)}`,
    product: "teapot-blue-xl",
    quantity: 1 + (index % 9),
    note: NOTE,
  };
}

function handle() {
  handled.firstStart ||= Date.now() * 1000;
  handled.count++;
}

const node = {
  async open({ database }) {
    const url = new URL(database.url.replace("jdbc:", ""));
    const pgPool = new pg.Pool({
      host: url.hostname,
      port: url.port,
      database: url.pathname.slice(1),
      user: database.username,
      password: database.password,
      max: worker.maxPoolSize,
      idleTimeoutMillis: 0,
    });
    pgPool.on("error", console.error).on("connect", (client) => client.on("error", console.error));
    options = { pgPool, logger, noHandleSignals: true, preset: { worker } };
    handled = { count: 0, firstStart: 0 };
    utils = await makeWorkerUtils(options);
    await utils.migrate();
  },

  async load(messages) {
    for (let from = 0; from < messages; from += LOAD_CHUNK) {
      const length = Math.min(LOAD_CHUNK, messages - from);
      await utils.addJobs(Array.from({ length }, (_, i) => ({ identifier: "orders", payload: order(from + i) })));
    }
  },

  async awaitFullPool() {
    const clients = await Promise.all(Array.from({ length: worker.maxPoolSize }, () => options.pgPool.connect()));
    clients.forEach((client) => client.release());
  },

  async startWorkers() {
    runner = await run({ ...options, taskList: { orders: handle }, parsedCronItems: [] });
  },

  handled: () => handled,

  // Those that run JavaScript.
  peakThreads: () => 1,

  async close() {
    await runner?.stop();
    runner = undefined;
    await utils.release();
    await options.pgPool.end();
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...args] = JSON.parse(line);
  console.log(`reply ${JSON.stringify((await node[method](...args)) ?? null)}`);
}
