import { useMutation } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { useEffect, useId, useRef, type ReactNode } from 'react';
import { Button, IconButton } from './button';
import { Refusal } from './states';

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal that is open for as long as it is rendered. The browser looks after the focus. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <IconButton label="Close" icon={X} onClick={() => dialog.current?.close()} />
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  confirm: string;
  tone?: 'accent' | 'bad';
  /** Gets the fields that were filled in, by name. `reason` is always offered. */
  onSubmit: (fields: Record<string, string | undefined>) => Promise<unknown>;
}

export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, confirm, tone = 'accent', onSubmit, onClose, children } = props;
  const submit = useMutation({ mutationFn: onSubmit, onSuccess: onClose });
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const filled = [...new FormData(event.currentTarget)].filter(([, value]) => value);
          submit.mutate(Object.fromEntries(filled) as Record<string, string>);
        }}
      >
        {children}
        <label className="field">
          <span className="field-name">
            Reason <span className="optional">optional</span>
          </span>
          <textarea name="reason" rows={2} dir="auto" />
        </label>
        <Refusal error={submit.error} />
        <Button type="submit" tone={tone} busy={submit.isPending}>
          {confirm}
        </Button>
      </form>
    </Dialog>
  );
}
