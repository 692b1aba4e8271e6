/** The limits that Slack documents, and two that its users report, as the errors it answers with. */
import { nodesOf } from '../channels/local-server.fixture';

const longer = (text: string | undefined, most: number) => (text?.length ?? 0) > most;

function isInvalid(node: any): boolean {
  if (longer(node.action_id, 255) || longer(node.block_id, 255)) return true;
  switch (node.type) {
    case 'text':
    case 'plain_text':
    case 'mrkdwn':
      return !node.text || longer(node.text, 3000);
    case 'header':
      return longer(node.text.text, 150);
    case 'section':
      return node.fields?.length > 10 || node.fields?.some(({ text }) => longer(text, 2000));
    case 'button':
      return longer(node.text.text, 75) || longer(node.value, 2000) || longer(node.url, 3000);
    case 'actions':
      return new Set(node.elements.map(({ action_id }) => action_id)).size < node.elements.length;
    case 'plain_text_input':
      return node.max_length > 3000 || longer(node.initial_value, node.max_length ?? 3000);
    default:
      return node.elements?.length === 0;
  }
}

export function messageRefusal({ text, blocks = [] }: any, isUpdate = false): string | undefined {
  if (!text && blocks.length === 0) return 'no_text';
  if (longer(text, isUpdate ? 4000 : 40_000)) return 'msg_too_long';
  if (blocks.length > 50 || nodesOf(blocks).some(isInvalid)) return 'invalid_blocks';
  return Buffer.byteLength(JSON.stringify(blocks)) > 13_000 ? 'msg_blocks_too_long' : undefined;
}

export function viewRefusal(view: any): string | undefined {
  const isBad =
    view.blocks.length > 100 ||
    [view.title, view.submit, view.close].some((label) => longer(label?.text, 24)) ||
    longer(view.private_metadata, 3000) ||
    nodesOf(view.blocks).some(isInvalid);
  return isBad ? 'invalid_arguments' : undefined;
}

/** What a reader sees of a message's blocks, without its buttons. */
export function shownText({ blocks }: any): string {
  return nodesOf(blocks)
    .filter(({ type }) => type === 'rich_text_section' || type === 'rich_text_preformatted')
    .map(({ elements }) => elements.map(({ text, user_id }) => text ?? `@${user_id}`).join(''))
    .join('\n');
}

export function buttonsOf({ blocks }: any): any[] {
  return nodesOf(blocks).filter(({ type }) => type === 'button');
}

export const labelsOf = (message: any): string[] => buttonsOf(message).map(({ text }) => text.text);

/** Whatever Slack would turn into a ping or a link: its elements, and `<…>` wherever it is parsed. */
export function liveParts({ text, blocks }: any): string[] {
  const nodes = nodesOf(blocks);
  const parsed = [text, ...nodes.filter(({ type }) => type === 'mrkdwn').map((node) => node.text)];
  return [
    ...parsed.flatMap((each) => each.match(/<[^>]*>/g) ?? []),
    ...nodes.flatMap((node) => node.url ?? node.user_id ?? node.usergroup_id ?? node.range ?? []),
  ];
}
