// From here on: what our plugins share. It runs the hook program, and takes rings (valxos/harnesses/bridged.py).
import { spawn } from "node:child_process"
import { createHash } from "node:crypto"
import fs from "node:fs"
import net from "node:net"
import os from "node:os"
import path from "node:path"

const HOOK_TIMEOUT_MS = 10_000

/** A short path of this process's own, for each `key`. */
function socketFor(key) {
  const place = createHash("sha256").update(key).digest("hex").slice(0, 8)
  return path.join(process.env.XDG_RUNTIME_DIR || os.tmpdir(), `valxos-${process.pid}-${place}.sock`)
}

/** Never fails: without an answer, the mail simply waits for the next call. */
function runHook(socket, payload, command, cwd) {
  return run(command, JSON.stringify(payload), { VALXOS_PLUGIN_SOCKET: socket }, cwd).then(JSON.parse).catch(() => ({}))
}

/** Gives what the command prints. */
function run([program, ...words], input, variables, cwd) {
  return new Promise((resolve) => {
    const env = { ...process.env, ...variables }
    const child = spawn(program, words, { cwd, env, stdio: ["pipe", "pipe", "ignore"], timeout: HOOK_TIMEOUT_MS })
    let output = ""
    child.on("error", () => resolve(""))
    child.stdin.on("error", () => {})
    child.stdout.on("data", (chunk) => (output += chunk))
    child.on("close", () => resolve(output))
    child.stdin.end(input)
  })
}

/** Takes one line of JSON from each caller, and answers "ok" once `handle` is done with it. */
function listen(socket, handle) {
  const server = net.createServer((caller) => {
    let received = ""
    caller.on("error", () => {})
    caller.on("data", (chunk) => {
      if (received.includes("\n") || !(received += chunk).includes("\n")) return
      Promise.resolve(received).then(JSON.parse).then(handle).then(() => caller.end("ok\n"), () => caller.end("no\n"))
    })
  })
  server.on("error", () => {}) // with no socket, the office reports that the session cannot be woken
  fs.rmSync(socket, { force: true })
  server.listen(socket, () => fs.chmod(socket, 0o600, () => {})).unref()
  return () => void server.close()
}
