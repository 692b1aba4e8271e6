import type { Review } from '@countersign/contracts';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { Difference } from '../content/difference-view';
import { jsonOf } from '../content/value';
import { parseJson } from '../forms/exact-text';
import { FaultsContext, Field } from '../forms/field';
import { ParsedInput } from '../forms/inputs';
import { defaultOf, planForm } from '../forms/plan';
import { Segmented } from '../ui/choices';
import { Card } from '../ui/page';
import { CONTENT_FORM, type Deciding } from './use-deciding';

interface FormProps {
  review: Review;
  deciding: Deciding;
}

export function focusContentForm(): void {
  document.querySelector<HTMLElement>(`#${CONTENT_FORM} :is(textarea, input, select)`)?.focus();
}

function ContentForm(props: { deciding: Deciding; onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      id={CONTENT_FORM}
      className="whole"
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit();
      }}
    >
      <FaultsContext value={props.deciding.faults}>{props.children}</FaultsContext>
    </form>
  );
}

/** Text is edited as text. JSON is edited field by field, each keeping its type, or as a whole. */
export function EditForm({ review, deciding }: FormProps): ReactNode {
  const { draft, change } = deciding;
  const original = review.content ?? null;
  const value = draft.content === undefined ? original : draft.content;
  const [plan, setPlan] = useState(() => planForm(review.schema, value));
  const [isJson, setJson] = useState(draft.unparsed !== undefined || plan.control === 'json');
  useEffect(focusContentForm, []);

  function switchTo(editor: 'fields' | 'json'): void {
    if (!document.forms.namedItem(CONTENT_FORM)?.reportValidity()) return;
    setPlan(planForm(review.schema, value));
    setJson(editor === 'json');
  }

  const tools = typeof original !== 'string' && (
    <Segmented
      label="Edit as"
      options={{ fields: 'Fields', json: 'JSON' }}
      value={isJson ? 'json' : 'fields'}
      onChange={switchTo}
    />
  );

  return (
    <Card title="Your edit" tools={tools}>
      <ContentForm deciding={deciding} onSubmit={() => change({ step: 'confirm' })}>
        {isJson ? (
          <div className="field">
            <label className="field-name" htmlFor="edited-json">
              Content as JSON
            </label>
            <ParsedInput
              id="edited-json"
              className="json"
              required
              isMultiline
              initialText={draft.unparsed ?? jsonOf(value)}
              parse={parseJson}
              onChange={(content) => change({ content, unparsed: undefined })}
              onUnparsed={(unparsed) => change({ unparsed })}
            />
          </div>
        ) : (
          <Field
            plan={plan}
            name="Content"
            path="content"
            isRequired
            original={original}
            value={value}
            onChange={(content) => change({ content })}
          />
        )}
      </ContentForm>
    </Card>
  );
}

export function EditPreview({ review, deciding }: FormProps): ReactNode {
  const { content = review.content ?? null } = deciding.draft;
  const region = useRef<HTMLDivElement>(null);
  useEffect(() => region.current?.focus(), []);
  return (
    <div ref={region} tabIndex={-1} className="quiet-focus">
      <Card title="Your changes">
        <Difference before={review.content ?? null} after={content} />
      </Card>
    </div>
  );
}

const FREE_TEXT = { type: 'string' };
const UNTOUCHED = { object: {}, list: [], several: [] };

export function AnswerForm({ review, deciding }: FormProps): ReactNode {
  const { draft, change, decide } = deciding;
  const plan = useMemo(() => planForm(review.schema ?? FREE_TEXT), [review.schema]);
  // A default fills the form once. It does not come back when its field is emptied.
  const [isTouched, setTouched] = useState(draft.content !== undefined);
  const value = isTouched ? draft.content : defaultOf(plan);
  const content = value === undefined ? UNTOUCHED[plan.control as keyof typeof UNTOUCHED] : value;

  return (
    <Card title="Your answer">
      <ContentForm deciding={deciding} onSubmit={() => decide({ action: 'answer', content })}>
        <Field
          plan={plan}
          name="Answer"
          path="content"
          isRequired
          value={value}
          onChange={(answer) => {
            setTouched(true);
            change({ content: answer });
          }}
        />
      </ContentForm>
    </Card>
  );
}
