// Copied beside the installed npm package. package.mjs DRIVER URL OPTIONS prints the result of one call.
// With the further option `closeAt`, the page is closed when it requests a URL that has this text. `then` is
// evaluated in the page after the call.
import { loadWholePage } from 'domloader';

const [driver, url, json] = process.argv.slice(2);
const options = JSON.parse(json);
const library = await import(`${driver}-core`);
const browser = await (library.chromium ?? library.default).launch({ executablePath: process.env.CHROME, args: ['--no-sandbox', '--site-per-process'] });
try {
  const page = await browser.newPage();
  if (!options.url) await page.goto(url);
  if (options.closeAt) page.on('request', (request) => request.url().includes(options.closeAt) && page.close());
  const result = await loadWholePage(page, options).catch(({ message }) => ({ rejected: message }));
  console.log(JSON.stringify({ ...result, then: options.then && (await page.evaluate(options.then)) }));
} finally {
  await browser.close();
}
