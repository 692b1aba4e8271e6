import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { queryClient, SESSION_KEY } from './api/http';
import { IdentityContext, loadSession, signIn, takeLinkToken } from './session/session';
import { SignIn } from './session/sign-in';
import { Shell } from './shell/shell';
import { Loaded, Loading } from './ui/states';
import { toast } from './ui/toast';

/** Finds out who is there, by a sign-in link if the address holds one. */
export function App(): ReactNode {
  const session = useQuery({ queryKey: SESSION_KEY, queryFn: loadSession });
  const { mutate: signInByLink, ...link } = useMutation({
    mutationFn: signIn,
    // Somebody who is signed in already never sees the form that would tell them.
    onError: () => session.data?.identity && toast('That sign-in link does not work.'),
  });

  useEffect(() => {
    function followLink(): void {
      const token = takeLinkToken();
      if (token) signInByLink(token);
    }
    followLink();
    window.addEventListener('hashchange', followLink);
    return () => window.removeEventListener('hashchange', followLink);
  }, [signInByLink]);

  // What was loaded for one person is not shown to the next.
  const who = session.data?.identity?.id;
  useEffect(() => {
    if (!who) return;
    return () =>
      void queryClient.resetQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'session' });
  }, [who]);

  if (link.isPending) return <Loading />;
  return (
    <Loaded query={session}>
      {({ identity, oidc }) =>
        identity ? (
          <IdentityContext key={identity.id} value={identity}>
            <Shell />
          </IdentityContext>
        ) : (
          <SignIn hasOidc={oidc} linkError={link.error} />
        )
      }
    </Loaded>
  );
}
