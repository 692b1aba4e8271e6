/** What a reviewer waits for in real Chromium, as the queue that is theirs grows a hundredfold. */
import { tokenOf } from '@countersign/testing';
import type { Browser, Page } from 'playwright-core';
import { DESKTOP, launchChromium } from '../browser/browser.fixture';
import { medianMs } from './measure';
import { Countersign } from './systems/countersign';

/** Resolves in the frame that first has the text, which polling from outside would find late. */
const appears = (page: Page, selector: string, text: string) =>
  page.waitForFunction(
    ([selector, text]) => document.querySelector(selector)?.textContent.includes(text),
    [selector, text],
  );

async function measure(browser: Browser, url: string) {
  const page = await browser.newPage(DESKTOP);
  await page.goto(`${url}/#token=${tokenOf('reviewer-2')}`);
  await appears(page, '.queue-row', 'order');

  const loadMs = await medianMs(async () => {
    await page.reload({ waitUntil: 'commit' });
    await appears(page, '.queue-row', 'order');
  });

  async function reachNextBy(keys: string[]) {
    const next = page.locator('li:has([aria-current]) + li .queue-question');
    const question = await next.textContent();
    for (const key of keys) await page.keyboard.press(key);
    await appears(page, '.review-heading', question);
  }
  await page.keyboard.press('j');
  await appears(page, '.review-heading', 'order');
  const nextMs = await medianMs(() => reachNextBy(['j']));
  const approveMs = await medianMs(() => reachNextBy(['a', 'Enter']));

  const elements = await page.locator('*').count();
  await page.close();
  return { loadMs, nextMs, approveMs, elements };
}

export async function run({ quick }: { quick: boolean }) {
  const browser = await launchChromium();
  const countersign = await Countersign.start();
  try {
    const [few, many] = quick ? [200, 2000] : [1000, 100_000];
    await countersign.openBacklog(0, few);
    const before = await measure(browser, countersign.stack.url);
    await countersign.openBacklog(few, many);
    const after = await measure(browser, countersign.stack.url);

    console.table({ [`${few} pending`]: before, [`${many} pending`]: after });
    return {
      inboxLoadMs: after.loadMs,
      inboxNextMs: after.nextMs,
      inboxApproveMs: after.approveMs,
    };
  } finally {
    await Promise.all([browser.close(), countersign.stop()]);
  }
}
