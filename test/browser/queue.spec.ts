import { eventually, useStack } from '@countersign/testing';
import {
  button,
  listsInOrder,
  PHONE,
  rowOf,
  rows,
  shows,
  useBrowser,
  workspace,
} from './browser.fixture';

const stack = useStack({ services: ['review-gate'] });
const { visit } = useBrowser(stack);

it('keeps the view, the search and the filters in the address', async () => {
  const space = workspace(stack);
  await space.open('invoice');
  await space.open('refund', { kind: 'tool_call' });
  await space.open('refund-letter');
  await space.open('refund-paid', { kind: 'tool_call' });
  await space.decide('reviewer-2', 'refund-paid', { action: 'approve' });
  const page = await visit('reviewer', space.queue);

  await page.getByRole('searchbox', { name: 'Search' }).fill('refund');
  await listsInOrder(page, ['refund', 'refund-letter']);
  await page.getByLabel('Kind').selectOption('Tool calls');
  await listsInOrder(page, ['refund']);
  await page.getByRole('radio', { name: 'Closed' }).check();
  await rowOf(page, 'refund-paid').click();

  await page.reload();
  await listsInOrder(page, ['refund-paid']);
  await shows(page, 'Text of refund-paid');
  expect(await page.getByRole('searchbox', { name: 'Search' }).inputValue()).toBe('refund');
});

it('shows deadlines, approvals and claims as they change', async () => {
  const space = workspace(stack);
  await space.open('contract', { quorum: 2, timeout: '210m' });
  const page = await visit('reviewer', space.queue);
  const row = rowOf(page, 'contract');
  await shows(row, '3h left');
  await shows(row, '0 of 2');

  await space.claim('reviewer-2', 'contract');
  await shows(row, 'reviewer-2');
  await space.decide('reviewer-2', 'contract', { action: 'approve' });
  await shows(row, '1 of 2');
});

it.each([
  ['oldest', ['a', 'b', 'c', 'd'], 'Clear finished', ['b', 'd']],
  ['newest', ['c', 'b', 'a'], '1 new', ['d', 'b']],
])('moves no row on news, with the %s first', async (order, during, offer, after) => {
  const space = workspace(stack);
  for (const id of ['a', 'b', 'c']) await space.open(id);
  const page = await visit('reviewer', `${space.queue}&order=${order}`);
  const place = await rowOf(page, 'b').boundingBox();

  for (const id of ['a', 'c']) await space.decide('reviewer-2', id, { action: 'approve' });
  await space.open('d');
  await shows(rowOf(page, 'c'), 'Approved by reviewer-2');
  await button(page, offer).waitFor();
  await listsInOrder(page, during);
  expect(await rowOf(page, 'b').boundingBox()).toEqual(place);

  await button(page, offer).click();
  await listsInOrder(page, after);
});

it('reaches the end of a long queue while rendering only the rows in sight', async () => {
  const space = workspace(stack);
  await Promise.all(Array.from({ length: 230 }, (_, index) => space.open(`item-${index}`)));
  await space.open('last');
  const page = await visit('reviewer', space.queue);
  await rows(page).first().hover();

  await eventually(async () => {
    await page.mouse.wheel(0, 5000);
    return rowOf(page, 'last').isVisible();
  });
  await shows(page, /^231$/);
  expect(await rows(page).count()).toBeLessThan(30);
});

it('shows one pane at a time on a phone', async () => {
  const space = workspace(stack);
  for (const id of ['a', 'b']) await space.open(id);
  const page = await visit('reviewer', space.pageOf('a'), PHONE);

  await button(page, 'Next review').and(page.locator(':not([aria-disabled])')).waitFor();
  await button(page, 'Approve').tap();
  await shows(page, 'Text of b');
  expect(await rows(page).count()).toBe(0);
  await page.getByRole('link', { name: 'Back to the inbox' }).tap();
  await listsInOrder(page, ['b']);
});

it('says when it is offline, sends nothing later by itself, and catches up', async () => {
  const space = workspace(stack);
  await space.open('a');
  const page = await visit('reviewer', space.pageOf('a'));
  await button(page, 'Reject').click();
  await page.getByLabel('Why reject it?').fill('Too long.');
  await listsInOrder(page, ['a']);

  await page.context().setOffline(true);
  await shows(page.getByRole('alert'), 'Offline');
  await button(page, 'Send rejection').click();
  await shows(page, 'could not be reached');
  await space.open('b');

  await page.context().setOffline(false);
  await listsInOrder(page, ['a', 'b']);
  expect((await space.read('a')).status).toBe('pending');
  await button(page, 'Send rejection').click();
  expect((await space.read('a', 45)).decision.reason).toBe('Too long.');
});

it('reads the list again by itself after the gate was too busy to give it', async () => {
  const space = workspace(stack);
  await space.open('a');
  const page = await visit('reviewer', space.queue);
  await shows(page, 'Live');
  await page.route('**/v1/reviews?*', (route) => route.fulfill({ status: 503 }));
  await page.getByRole('radio', { name: 'All' }).check();
  await shows(page.getByRole('alert'), 'status 503');

  await page.unrouteAll();
  await listsInOrder(page, ['a']);
});

it('follows the gate through a restart', async () => {
  const space = workspace(stack);
  await space.open('before');
  const page = await visit('reviewer', space.queue);
  await listsInOrder(page, ['before']);

  await stack.replicaOf('review-gate').kill();
  await shows(page.getByRole('alert'), 'Offline');
  await stack.replicaOf('review-gate').start();
  await space.open('after');
  await listsInOrder(page, ['before', 'after']);
});
