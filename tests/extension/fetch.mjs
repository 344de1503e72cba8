#!/usr/bin/env node
// Stands in for `domloader fetch --input - --format jsonl`, whose arguments it ignores: each URL on standard input is
// opened in a tab, loaded through the popup and saved. DOMLOADER_ACCESS=tab leaves the extension with `activeTab` alone.
import { createInterface } from 'node:readline';
import { Person } from './person.mjs';

const person = await Person.arrive({ grantsAccess: process.env.DOMLOADER_ACCESS !== 'tab' });
for await (const url of createInterface({ input: process.stdin })) {
  const result = await person.load(url).catch((error) => ({ complete: false, error: { kind: 'browser', message: error.message } }));
  if (!result.complete) console.error(`${url}: ${result.detail ?? result.error.message}`);
  console.log(JSON.stringify({ url, ...result }));
}
await person.leave();
