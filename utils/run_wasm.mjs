// Runs a WASI program: node run_wasm.mjs PROGRAM [ARGUMENT…]
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

// In place of a signal handler: calls a function, and returns 1 if it traps.
function attempt(pointer, ...operands) {
  try {
    instance.exports.__indirect_function_table.get(pointer)(...operands);
    return 0;
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) return 1;
    throw error;
  }
}

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, returnOnExit: true });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), {
  wasi_snapshot_preview1: wasi.wasiImport,
  host: { attempt },
});
process.exitCode = wasi.start(instance);
