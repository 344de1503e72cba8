// node page.mjs SERVICE SITE TOKEN [FOLDER]
// A person tries URLs on the service's page, in Chrome. With a folder, it saves a screenshot of each state there.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { chromePath } from "../extension/person.mjs";

const [service, site, token, folder] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: chromePath(), args: ["--disable-background-networking"] });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const shoot = (name) => folder && page.screenshot({ path: `${folder}/${name}.png` });
  const verdict = (name) => page.getByRole("status").getByRole("heading", { name }).waitFor();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const ask = async (path) => {
    await page.getByLabel("URL", { exact: true }).fill(site + path);
    await page.keyboard.press("Enter");
  };
  const preview = page.frameLocator("#view iframe");

  await page.goto(service);
  await page.getByText(/Chrome \d+/).waitFor();
  await shoot("empty");
  await ask("demo.html");
  await verdict("Failed: unauthorized");
  await shoot("failed");

  await page.getByLabel("Token").fill(token);
  await ask("demo.html");
  await verdict("Complete");
  await preview.getByText("№ 24").waitFor();
  assert.equal(await preview.locator(".item").count(), 24);
  assert.match(await page.locator("#timeline").innerText(), /complete, on the headless tier/);
  await shoot("complete");
  await press("curl");
  assert.ok(!(await page.locator("#view").innerText()).includes(token));

  await page.getByLabel("Clicks").fill("1");
  await page.getByLabel("Content").selectOption("markdown");
  await ask("shared/catalogue.html");
  await verdict("Partial: max click cycles");
  assert.match(await page.locator("#view pre").innerText(), /# Workshop catalogue/);
  await page.emulateMedia({ colorScheme: "dark" });
  await shoot("partial");
  await page.emulateMedia({ colorScheme: "light" });

  // The steps are there while the fetch is still waiting.
  await ask("api/hang");
  await page.locator("#timeline li").first().waitFor();
  await shoot("running");
  await press("Cancel");
  await verdict("Cancelled");

  // Plain HTTP loads nothing that the page names, so a sprung trap would be the preview's doing.
  await page.getByLabel("Content").selectOption("html");
  await page.getByLabel("Fetcher").selectOption("simple");
  await ask("guard/lively.html");
  await preview.getByText("A link").click();
  await preview.getByText("A button").click();
  assert.equal(await preview.locator("h1").innerText(), "Still");
  assert.equal(await page.locator("#view iframe").getAttribute("sandbox"), "");
  await page.setViewportSize({ width: 390, height: 1100 });
  await shoot("narrow");

  // Nor can a page of another origin use the service, even with the token.
  await page.goto(`${site}shared/list.html`);
  const outcomes = await page.evaluate(
    async ([service, site, token]) => {
      const request = { method: "POST", body: JSON.stringify({ url: `${site}trap/through-the-service` }) };
      const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
      const tries = [{ headers }, { headers, mode: "no-cors" }].map((how) => fetch(`${service}v1/fetch`, { ...request, ...how }));
      return (await Promise.allSettled(tries)).map((outcome) => outcome.value?.type ?? outcome.status);
    },
    [service, site, token],
  );
  assert.deepEqual(outcomes, ["rejected", "opaque"]);
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
