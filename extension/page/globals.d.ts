// What the scripts in a page's isolated world share.

/** Defined by `agent.js`, which the build makes. */
declare var domloaderAgent: {
  connect: typeof import('../../agent-wasm/js/glue/loader.js').connect;
  /** The module, in base 64. */
  wasm: string;
  /** Evaluates wasm-bindgen's bindings against this glue and this `WebAssembly`. */
  bind(glue: object, WebAssembly: object): any;
  /** Added by `fallback.js`. */
  translation?(imports: object): object;
};

/** Defined by `shell.js`. */
declare var domloader: {
  canRun(): boolean;
  isRunning(): boolean;
  pointedAt(): Element | null;
  /** The gate's word on a request that the host has paused: 0 to send it, or the status of its stand-in answer. */
  judge(request: object): Promise<number>;
  awaken(): { glue: any; exports: any };
  /** Starts talking to a host. Null in a document that is being left. */
  open(send: (json: string) => void, end: () => void): { receive(json: string): void; hangUp(): void } | null;
  /** The name of the last port that was opened. */
  dialled?: string;
  /** Added by `inspect.js`. `start` is the agent's message of that name. */
  explain?(start: object, kinds: Record<string, string>): void;
  teach?(start: object, kinds: Record<string, string>, portName: string): void;
  dismiss?(): void;
};

/** The last call that this frame heard from its parent. */
declare var domloaderCall: { heard: string } | undefined;
