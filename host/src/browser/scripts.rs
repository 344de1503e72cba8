//! The scripts that every document gets, as `build.rs` made them.

macro_rules! built {
    ($file:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

pub const AGENT_WASM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent_bg.wasm"));

/// The isolated world that the agent lives in, and the function by which it reaches us.
pub const WORLD: &str = "domloader";
pub const BINDING: &str = "domloaderSend";

/// Gives a document the stored items of its own origin, unless the site has stored something since. It runs in the
/// agent's world, where the page cannot read those of other origins.
pub const FILL_STORAGE: &str = "(origins) => {
  const items = origins.flatMap(([name, items]) => (name === origin ? items : []));
  if (items.length && !localStorage.length) for (const [key, value] of items) localStorage.setItem(key, value);
}";

/// For each worker.
pub const WORKER: &str = include_str!("worker.js");

/// For the page's own world.
pub const TRACKER: &str = built!("tracker.js");

/// For the agent's world. It compiles at once, before a `<meta>` policy can forbid that.
pub const AGENT: &str = concat!(
    "globalThis.domloader ??= (() => {\n",
    "let module, failure;\n",
    "try { module = new WebAssembly.Module(Uint8Array.fromBase64?.(wasm()) ?? Uint8Array.from(atob(wasm()), (c) => c.charCodeAt(0))); }\n",
    "catch (error) { failure = error; }\n",
    "function instantiate(glue) {\nif (failure) throw failure;\n",
    built!("agent.js"),
    "\nwasm_bindgen.initSync({ module });\nreturn wasm_bindgen;\n}\n",
    "function wasm() { return '",
    built!("agent.base64"),
    "'; }\nreturn ",
    built!("glue.js"),
    ".connect(instantiate, (json) => domloaderSend(json), true);\n})();",
);
