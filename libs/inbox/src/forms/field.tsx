import type { FieldError, JsonObject, JsonValue } from '@countersign/contracts';
import { Plus, Trash2 } from 'lucide-react';
import { createContext, use, useId, type ReactNode } from 'react';
import { PlainText } from '../content/plain-text';
import { isObject, jsonOf } from '../content/value';
import { Button, IconButton } from '../ui/button';
import { sentence } from '../ui/words';
import { parseJson, parseNumber } from './exact-text';
import { Fault, Options, ParsedInput, TextInput, type OnChange } from './inputs';
import { defaultOf, memberOf, type Member, type Plan } from './plan';
import './forms.css';

/** What the gate said of the value last sent. */
export const FaultsContext = createContext<FieldError[]>([]);

interface FieldProps {
  plan: Plan;
  name: string;
  /** As the gate writes it in a fault: `content.items[0]`. */
  path: string;
  isRequired: boolean;
  /** The value before the edit began. What was there is never dropped by being emptied. */
  original?: JsonValue;
  value: JsonValue | undefined;
  onChange: OnChange;
}

const BOUNDS = {
  minimum: 'at least #',
  exclusiveMinimum: 'more than #',
  maximum: 'at most #',
  exclusiveMaximum: 'less than #',
  minLength: 'at least # characters',
  maxLength: 'at most # characters',
  minItems: 'at least #',
  maxItems: 'at most #',
};

const FORMATS = new Map([
  ['date', 'a date, as YYYY-MM-DD'],
  ['date-time', 'a time, as YYYY-MM-DDThh:mm:ssZ'],
  ['email', 'an email address'],
  ['uri', 'a web address'],
]);

function hintOf({ control, schema }: Plan): string {
  const bounds = Object.entries(BOUNDS).map(([keyword, text]) => {
    const bound = schema[keyword];
    return typeof bound === 'number' && text.replace('#', String(bound));
  });
  const rules = [
    control === 'json' && 'written as JSON',
    control === 'number' && (schema.type === 'integer' ? 'a whole number' : 'a number'),
    typeof schema.format === 'string' && FORMATS.get(schema.format),
    ...bounds,
  ].filter(Boolean);
  const description = typeof schema.description === 'string' ? schema.description : '';
  return [description, sentence(rules.join(', '))].filter(Boolean).join(' · ');
}

function Members(props: FieldProps & { members: Member[] }): ReactNode {
  const { members, path, isRequired, original, value, onChange } = props;
  const isInUse = isRequired || value !== undefined;

  function change(key: string, member: JsonValue | undefined): void {
    const entries = Object.entries({ ...(isObject(value) && value), [key]: member });
    const object = Object.fromEntries(entries.filter(([, it]) => it !== undefined)) as JsonObject;
    const isUnused = Object.keys(object).length === 0 && !isRequired && original === undefined;
    onChange(isUnused ? undefined : object);
  }

  return (
    <div className="members">
      {members.map((member) => (
        <Field
          key={member.key}
          plan={member.plan}
          name={member.key}
          path={`${path}.${member.key}`}
          isRequired={isInUse && member.isRequired}
          original={memberOf(original, member.key)}
          value={memberOf(value, member.key)}
          onChange={(next) => change(member.key, next)}
        />
      ))}
    </div>
  );
}

function Items({ item, name, path, original, value, onChange }: FieldProps & { item: Plan }) {
  const items = Array.isArray(value) ? value : [];
  // An item that is not filled in yet is null in the list, and its required field blocks sending.
  const blank = defaultOf(item) ?? (item.control === 'object' ? {} : null);
  return (
    <div className="members">
      {items.map((current, index) => (
        // Inputs hold their own text, so they must start afresh when the items shift.
        <div key={`${items.length}/${index}`} className="list-item">
          <Field
            plan={item}
            name={`${name} ${index + 1}`}
            path={`${path}[${index}]`}
            isRequired
            original={current !== null && Array.isArray(original) ? original[index] : undefined}
            value={current ?? undefined}
            onChange={(next) => onChange(items.with(index, next ?? null))}
          />
          <IconButton
            label={`Remove ${name} ${index + 1}`}
            icon={Trash2}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button icon={Plus} aria-label={`Add to ${name}`} onClick={() => onChange([...items, blank])}>
        Add
      </Button>
    </div>
  );
}

/** The control for one value, with those for its parts. */
export function Field(props: FieldProps): ReactNode {
  const { plan, name, path, original, value, onChange } = props;
  const id = useId();
  const fault = use(FaultsContext).find((it) => it.path === path)?.message;
  const wasThere = original !== undefined;
  const isRequired = props.isRequired || wasThere;
  const title = typeof plan.schema.title === 'string' ? plan.schema.title : name;
  const hint = hintOf(plan);

  const label = (
    <>
      <PlainText text={title} />
      {!isRequired && <span className="optional"> optional</span>}
    </>
  );
  const hintLine = hint && (
    <p id={`${id}-hint`} className="field-hint">
      <PlainText text={hint} />
    </p>
  );
  const faultLine = fault && <Fault id={`${id}-fault`} text={sentence(fault)} />;
  const described = { 'aria-describedby': `${id}-hint ${id}-fault` };

  if ('members' in plan || 'item' in plan || 'options' in plan) {
    return (
      <fieldset className="field" {...described}>
        <legend className="field-name">{label}</legend>
        {hintLine}
        {'members' in plan && <Members {...props} members={plan.members} />}
        {'item' in plan && <Items {...props} name={title} item={plan.item} />}
        {'options' in plan && (
          <Options
            label={title}
            options={plan.options}
            isSeveral={plan.control === 'several'}
            isRequired={isRequired}
            value={value}
            onChange={onChange}
          />
        )}
        {faultLine}
      </fieldset>
    );
  }

  const attributes = { id, 'aria-invalid': Boolean(fault), ...described };
  return (
    <div className="field">
      <label className="field-name" htmlFor={id}>
        {label}
      </label>
      {hintLine}
      {plan.control === 'text' ? (
        <TextInput
          {...attributes}
          required={isRequired && !wasThere}
          value={typeof value === 'string' ? value : ''}
          onChange={(text) => onChange(text || wasThere ? text : undefined)}
        />
      ) : (
        <ParsedInput
          {...attributes}
          className={plan.control}
          required={isRequired}
          isMultiline={plan.control === 'json'}
          initialText={value === undefined ? '' : jsonOf(value)}
          parse={plan.control === 'json' ? parseJson : parseNumber}
          onChange={onChange}
        />
      )}
      {faultLine}
    </div>
  );
}
