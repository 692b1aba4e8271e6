import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { eventuallyPasses, tokenOf, uniqueId, type Stack } from '@countersign/testing';
import axe from 'axe-core';
import {
  chromium,
  type Browser,
  type BrowserContextOptions,
  type Locator,
  type Page,
} from 'playwright-core';

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const PATIENCE_MS = 45_000;

export function launchChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) =>
    PROGRAMS.map((name) => join(dir, name)),
  );
  const executablePath = process.env.CHROMIUM_BIN ?? onPath.find(existsSync);
  if (!executablePath) {
    throw new Error('Install Chromium (apt-get install chromium), or name it in CHROMIUM_BIN.');
  }
  const loopbackOnly = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
  return chromium.launch({ executablePath, args: ['--disable-gpu', loopbackOnly] });
}

/**
 * Real Chromium for the enclosing file. Whatever a test is about, it also fails on an uncaught
 * error, an alert, a breach of the content security policy or a request to another host.
 */
export function useBrowser(stack: Stack, providerUrl?: () => string) {
  let browser: Browser;
  let incidents: string[] = [];

  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());
  afterEach(async () => {
    const seen = incidents;
    incidents = [];
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(seen).toEqual([]);
  });

  /** Follows a sign-in link in a browser of the principal's own; without one, goes as a stranger. */
  async function visit(
    principal: string | undefined,
    path: string,
    options: BrowserContextOptions = DESKTOP,
    prepare?: (page: Page) => Promise<unknown>,
  ) {
    const context = await browser.newContext({
      baseURL: stack.url,
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const seen = incidents;
    page.on('pageerror', (error) => seen.push(`error: ${error.message}`));
    page.on('dialog', (dialog) => (seen.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
    page.on('console', (line) => {
      if (/Content Security Policy|Trusted/.test(line.text())) seen.push(`policy: ${line.text()}`);
    });
    page.on('request', (request) => {
      const [from, to] = [page.url(), request.url()].map((url) => new URL(url).origin);
      // What an identity provider's own pages load is not the inbox's doing.
      const isAllowed = to === stack.url || [from, to].includes(providerUrl?.());
      if (!isAllowed) seen.push(`request: ${request.url()}`);
    });
    await prepare?.(page);
    await page.goto(principal ? `${path}#token=${tokenOf(principal)}` : path);
    return page;
  }

  return { visit, takeIncidents: () => incidents.splice(0) };
}

/** A namespace of a test's own, and the queue filtered to it. */
export function workspace(stack: Stack) {
  const namespace = uniqueId('ns');
  const api = (id: string) => `/v1/reviews/${namespace}/${id}`;
  async function post(principal: string, path: string, body: object) {
    const answer = await stack.as(principal).post(path, body);
    if (answer.status >= 300) throw new Error(`${path}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }
  return {
    namespace,
    queue: `/reviews?namespace=${namespace}`,
    pageOf: (id: string) => `/reviews/${namespace}/${id}?namespace=${namespace}`,
    open: (id: string, request: object = {}) =>
      post('requester', '/v1/reviews', {
        namespace,
        id,
        name: id,
        content: `Text of ${id}`,
        ...request,
      }),
    start: (id: string, pipeline: object) =>
      post('requester', '/v1/runs', { namespace, id, pipeline }),
    decide: (principal: string, id: string, decision: object) =>
      post(principal, `${api(id)}/decision`, decision),
    claim: (principal: string, id: string) => post(principal, `${api(id)}/claim`, {}),
    read: async (id: string, wait = 0) =>
      (await stack.as('auditor').get(`${api(id)}?wait=${wait}`)).body,
    endOf: async (run: string) =>
      (await stack.as('requester').get(`/v1/runs/${namespace}/${run}?wait=45`)).body,
  };
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const rows = (page: Page) => page.getByRole('list', { name: 'Reviews' }).getByRole('link');
export const rowOf = (page: Page, name: string) =>
  rows(page).filter({ has: page.getByText(name, { exact: true }) });

export const shows = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

export function listsInOrder(page: Page, names: string[]) {
  return eventuallyPasses(async () => {
    expect(await rows(page).locator('.queue-title strong').allTextContents()).toEqual(names);
  }, PATIENCE_MS);
}

/** Whether the middle of an element is on the screen with nothing over it. */
export function isInSight(locator: Locator) {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/** What axe rates serious or critical on the page as it stands, by all its rules or by one. */
export async function violationsOn(page: Page, rule?: string) {
  // Evaluated by the debugger, which the page's own policy does not bind.
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run(${JSON.stringify({ resultTypes: ['violations'], runOnly: rule && [rule] })})`,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
    );
}
