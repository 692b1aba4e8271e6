import { useEffect, type ReactNode } from 'react';
import { Link } from 'wouter';
import { PlainText } from '../content/plain-text';
import { Store, useStore } from './store';

interface Toast {
  text: string;
  /** The page that it speaks of. */
  href?: string;
}

const SHOWN_MS = 5000;

const current = new Store<Toast | undefined>(undefined);

export function toast(text: string, href?: string): void {
  current.set({ text, href });
}

export function Toaster(): ReactNode {
  const shown = useStore(current);
  useEffect(() => {
    const timer = setTimeout(() => current.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status" className="toaster">
      {shown && (
        <div className="toast">
          <span className="clip">
            <PlainText text={shown.text} />
          </span>
          {shown.href && <Link href={shown.href}>View</Link>}
        </div>
      )}
    </div>
  );
}
