// Calls to the door.

import { slip } from "./dom.js";

const PATIENCE = 30_000;

export class Unreachable extends Error {}

async function call(path, { headers, ...options }) {
  let response, answer;
  try {
    headers = { "X-Valxos-Page": "1", ...headers };
    response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout(PATIENCE) });
    if (response.status === 401) location.reload(); // the door then answers with how to sign in
    answer = await response.json();
  } catch {
    throw new Unreachable("The door did not answer.");
  }
  if (!response.ok) throw new Error(answer.motif);
  return answer;
}

export const get = (path, headers) => call(path, { headers });

export const post = (path, data = {}) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(data) });

// An event handler that runs once at a time, and says why if it fails.
export function action(work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await work(event);
    } catch (error) {
      slip(error.message, "alarm");
    } finally {
      busy = false;
    }
  };
}
