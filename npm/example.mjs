import { chromium } from 'playwright-core';
import { loadWholePage } from 'domloader';

const browser = await chromium.launch({ executablePath: process.env.CHROME });
const page = await browser.newPage();
await page.goto(process.argv[2]); // sign in, or do whatever else the site needs
const result = await loadWholePage(page);
if (!result.complete) console.error(`partial: ${result.detail}`);
console.log(result.html);
await browser.close();
