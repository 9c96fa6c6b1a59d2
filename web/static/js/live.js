// Keeps the desk fresh. A browser allows six connections to a host, so one tab holds the stream and tells the rest.

import { Unreachable, get } from "./api.js";
import { $ } from "./dom.js";

const POLL = 2_000; // while every stream is taken
const LONGEST_PAUSE = 30_000;
const LONGEST_SILENCE = 40_000; // the door speaks every 15 seconds

const tabs = new BroadcastChannel("desk");
const listeners = [];
let latest = null;
let wake = () => {};

export const desk = () => latest;
export const onDesk = (listener) => listeners.push(listener);

export async function refresh() {
  try {
    const before = latest;
    const found = await get("/api/desk");
    // The stream may have overtaken this answer, and would not say the same thing twice.
    const overtaken = latest !== before && latest.revision >= found.revision;
    publish({ desk: overtaken ? latest : found });
    return true;
  } catch (error) {
    const stopped = "If it was stopped, run valxos-messenger up; this page reconnects by itself.";
    publish({ trouble: error instanceof Unreachable ? stopped : `${error.message}.` });
    return false;
  }
}

export function start() {
  const retry = () => {
    wake();
    refresh();
  };
  tabs.onmessage = ({ data }) => receive(data);
  $("reconnect").onclick = retry;
  addEventListener("online", retry);
  document.addEventListener("visibilitychange", () => document.hidden || retry());
  refresh();
  if (navigator.locks) navigator.locks.request("stream", lead).catch(lead);
  else lead();
}

async function lead() {
  for (let pause = 500; ; ) {
    await listen();
    pause = (await refresh()) ? POLL : Math.min(2 * pause, LONGEST_PAUSE);
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, pause);
    });
  }
}

function listen() {
  return new Promise((ended) => {
    const stream = new EventSource("/api/live");
    let watchdog;
    const end = () => {
      clearTimeout(watchdog);
      stream.close();
      ended();
    };
    // A frozen door keeps its connections open, so only its silence tells.
    const giveUp = () => {
      publish({ trouble: "It has gone silent; this page reconnects by itself." });
      end();
    };
    const heard = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(giveUp, LONGEST_SILENCE);
    };
    stream.addEventListener("desk", ({ data }) => {
      heard();
      publish({ desk: JSON.parse(data) });
    });
    stream.onmessage = heard;
    stream.onerror = end;
    heard();
  });
}

function publish(news) {
  tabs.postMessage(news);
  receive(news);
}

function receive({ desk, trouble }) {
  $("offline").hidden = !trouble;
  $("offline-why").textContent = trouble ?? "";
  if (desk) {
    latest = desk;
    for (const listener of listeners) listener(desk);
  }
}
