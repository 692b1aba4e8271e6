import type { JsonValue } from '@countersign/contracts';
import { markHidden } from '@countersign/contracts/hidden-characters';
import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { PlainText } from '../content/plain-text';
import { keepLineEnds } from './exact-text';
import { isSame, type Option } from './plan';

export type OnChange = (value: JsonValue | undefined) => void;

type Attributes = Pick<
  ComponentProps<'textarea'>,
  'id' | 'required' | 'className' | 'aria-describedby' | 'aria-invalid'
>;

interface TextInputProps extends Attributes {
  value: string;
  onChange: (value: string) => void;
}

/** Always a textarea: an `<input>` would drop the line breaks of what is edited or pasted. */
export function TextInput({ value, onChange, ...attributes }: TextInputProps): ReactNode {
  const shown = value.replace(/\r\n?/g, '\n');
  return (
    <textarea
      {...attributes}
      rows={Math.min(shown.split('\n', 16).length + Math.floor(shown.length / 90), 16)}
      dir="auto"
      value={shown}
      onChange={(event) => onChange(keepLineEnds(value, event.target.value))}
    />
  );
}

interface ParsedInputProps extends Attributes {
  initialText: string;
  parse: (text: string) => JsonValue;
  isMultiline: boolean;
  onChange: OnChange;
  /** Hears the text for as long as it does not parse. */
  onUnparsed?: (text: string) => void;
}

/** Text that stands for a value. While it does not parse, it says why and holds the form back. */
export function ParsedInput(props: ParsedInputProps): ReactNode {
  const { initialText, parse, isMultiline, onChange, onUnparsed, ...attributes } = props;
  const read = (text: string) => {
    try {
      return { text, value: text.trim() || attributes.required ? parse(text) : undefined };
    } catch (error) {
      return { text, fault: (error as Error).message };
    }
  };
  const [{ text, fault }, setReading] = useState(() => read(initialText));
  const Control = isMultiline ? 'textarea' : 'input';
  return (
    <>
      <Control
        {...attributes}
        ref={(element: HTMLInputElement | HTMLTextAreaElement | null) =>
          element?.setCustomValidity(fault ?? '')
        }
        {...(isMultiline && { rows: Math.min(text.split('\n', 16).length, 16) })}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={(event) => {
          const reading = read(event.target.value);
          setReading(reading);
          if (reading.fault) onUnparsed?.(reading.text);
          else onChange(reading.value);
        }}
      />
      {fault && text.trim() && <Fault text={fault} />}
    </>
  );
}

export function Fault({ text, id }: { text: string; id?: string }): ReactNode {
  return (
    <p id={id} className="field-fault">
      <PlainText text={text} />
    </p>
  );
}

const MOST_OPTIONS_LAID_OUT = 8;

interface OptionsProps {
  label: string;
  options: Option[];
  isSeveral: boolean;
  isRequired: boolean;
  value: JsonValue | undefined;
  onChange: OnChange;
}

export function Options(props: OptionsProps): ReactNode {
  const { label, options, isSeveral, isRequired, value, onChange } = props;
  const name = useId();
  const chosen = isSeveral && Array.isArray(value) ? value : [value];
  const isChosen = (option: Option) => chosen.some((it) => isSame(it, option.value));

  function choose(option: Option): void {
    if (!isSeveral) return onChange(option.value);
    const others = Array.isArray(value) ? value.filter((it) => !isSame(it, option.value)) : [];
    onChange(isChosen(option) ? others : [...others, option.value]);
  }

  if (!isSeveral && options.length > MOST_OPTIONS_LAID_OUT) {
    const index = options.findIndex(isChosen);
    return (
      <select
        aria-label={markHidden(label)}
        required={isRequired}
        value={index < 0 ? '' : index}
        onChange={(event) => onChange(options[event.target.selectedIndex - 1]?.value)}
      >
        <option value="">Choose…</option>
        {options.map((option, at) => (
          <option key={at} value={at}>
            {markHidden(option.label)}
          </option>
        ))}
      </select>
    );
  }

  return (
    <div className="options">
      {options.map((option, index) => (
        <label key={index}>
          <input
            type={isSeveral ? 'checkbox' : 'radio'}
            name={name}
            required={isRequired && !isSeveral}
            checked={isChosen(option)}
            onChange={() => choose(option)}
          />
          <span>
            <PlainText text={option.label} />
          </span>
        </label>
      ))}
      {!isSeveral && !isRequired && value !== undefined && (
        <button
          type="button"
          className="button"
          data-tone="quiet"
          onClick={() => onChange(undefined)}
        >
          Clear
        </button>
      )}
    </div>
  );
}
