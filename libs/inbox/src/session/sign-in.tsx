import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { withQuery } from '../api/http';
import { Button } from '../ui/button';
import { Refusal } from '../ui/states';
import { signIn } from './session';
import './sign-in.css';

interface SignInProps {
  hasOidc: boolean;
  /** Why the sign-in link that led here did not work. */
  linkError: Error | null;
}

export function SignIn({ hasOidc, linkError }: SignInProps): ReactNode {
  const [token, setToken] = useState('');
  const attempt = useMutation({ mutationFn: signIn });
  const returnTo = location.pathname + location.search;

  return (
    <main className="sign-in">
      <title>Sign in · Countersign</title>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(token);
        }}
      >
        <img src="/favicon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Countersign</h1>
        <p className="muted">What you decide is recorded under your name.</p>
        {hasOidc && (
          <>
            <a className="button" data-tone="accent" href={withQuery('/auth/login', { returnTo })}>
              Continue with single sign-on
            </a>
            <p className="divider">or</p>
          </>
        )}
        <label className="field">
          <span className="field-name">Access token</span>
          <input
            type="password"
            autoComplete="current-password"
            autoFocus={!hasOidc}
            required
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
        </label>
        <Refusal error={attempt.isIdle ? linkError : attempt.error} />
        <Button type="submit" tone={hasOidc ? 'plain' : 'accent'} busy={attempt.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
