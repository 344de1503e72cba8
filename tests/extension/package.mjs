// Copied beside the installed npm package. package.mjs DRIVER URL OPTIONS prints the result of one call.
import { loadWholePage } from 'domloader';

const [driver, url, json] = process.argv.slice(2);
const options = JSON.parse(json);
const library = await import(`${driver}-core`);
const browser = await (library.chromium ?? library.default).launch({ executablePath: process.env.CHROME, args: ['--no-sandbox', '--site-per-process'] });
try {
  const page = await browser.newPage();
  if (!options.url) await page.goto(url);
  console.log(JSON.stringify(await loadWholePage(page, options)));
} finally {
  await browser.close();
}
