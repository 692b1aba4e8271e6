import { textOf } from '@countersign/checks';
import type { Feedback, JsonValue, PipelineAgent } from '@countersign/contracts';
import type { Attempt } from './attempt';

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function section(heading: string, value: JsonValue | undefined): string | undefined {
  return value === undefined ? undefined : `## ${heading}\n${textOf(value)}`;
}

/** Each text is filled on its own, before it meets an output that may hold braces. */
export function systemPrompt(
  { role, goal, backstory, instructions }: PipelineAgent,
  fill: (text: string) => string | undefined,
): string | undefined {
  const prompt = paragraphs([
    role && `Your role: ${fill(role)}`,
    goal && `Your goal: ${fill(goal)}`,
    backstory && `Your background: ${fill(backstory)}`,
    instructions && fill(instructions),
  ]);
  return prompt || undefined;
}

function feedbackSections({ task, source, reason, output }: Feedback): string {
  const isRevision = source === 'loop';
  return paragraphs([
    section(`Your last output for task ${task}`, output),
    section(isRevision ? 'The response to it' : `Why the last attempt at ${task} failed`, reason),
    `Do the task again, and take that ${isRevision ? 'response' : 'reason'} into account.`,
  ]);
}

export function taskPrompt(attempt: Attempt, input: JsonValue | undefined): string {
  const { name, description, expectedOutput } = attempt.info;
  const { feedback } = attempt.state;
  return paragraphs([
    description ?? `Do the task "${name}".`,
    section('Expected output', expectedOutput),
    section('Answer with JSON alone, which meets this JSON Schema', attempt.spec.outputSchema),
    section('Input', input),
    ...attempt.outputs().map(([task, output]) => section(`Output of task ${task}`, output)),
    feedback && feedbackSections(feedback),
  ]);
}
