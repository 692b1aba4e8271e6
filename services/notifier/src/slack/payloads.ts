/** The three things that we want to hear from Slack. It sends others too, which are ignored. */
import { ID_PATTERN } from '@countersign/contracts';
import { z } from 'zod';

const id = z.string().regex(ID_PATTERN);
const user = z.object({ id: z.string() });
const place = z.object({ channel: z.string(), ts: z.string() });
const target = z.object({ channel: id, namespace: id, id, digest: z.string() });

const json = z.string().transform((text): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
});

const click = z.object({
  type: z.literal('block_actions'),
  user,
  trigger_id: z.string(),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts: z.string() }),
  actions: z.tuple([
    z.object({ action_id: z.enum(['approve', 'reject', 'edit']), value: json.pipe(target) }),
  ]),
});

const field = z.object({
  value: z.string().nullish(),
  selected_options: z.array(z.unknown()).optional(),
});

const submission = z.object({
  type: z.literal('view_submission'),
  user,
  view: z.object({
    callback_id: z.enum(['reject', 'edit']),
    private_metadata: json.pipe(target.extend({ post: place, isJson: z.boolean().optional() })),
    state: z.object({ values: z.record(z.string(), z.object({ value: field.optional() })) }),
  }),
});

const reaction = z.object({
  type: z.literal('event_callback'),
  event: z.object({
    type: z.literal('reaction_added'),
    user: z.string(),
    reaction: z.string(),
    item: place,
  }),
});

const payload = z.discriminatedUnion('type', [click, submission, reaction]);

export type Payload = z.infer<typeof payload>;
export type Click = z.infer<typeof click>;
export type Submission = z.infer<typeof submission>;
export type Reaction = z.infer<typeof reaction>['event'];

export function readPayload(value: unknown): Payload | undefined {
  return payload.safeParse(value).data;
}

const THUMBS = new Map<string, 'approve' | 'reject'>([
  ['+1', 'approve'],
  ['thumbsup', 'approve'],
  ['-1', 'reject'],
  ['thumbsdown', 'reject'],
]);

export function actionOf({ reaction }: Reaction): 'approve' | 'reject' | undefined {
  return THUMBS.get(reaction.replace(/::skin-tone-\d$/, ''));
}
