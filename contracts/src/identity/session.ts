import { Flag, Nested, optional, Text } from '../validation/fields';
import { Identity } from './identity';

export class SignIn {
  @Text('An API token.', { max: 4096 })
  token!: string;
}

export class Session {
  @Nested('Who is signed in; absent when nobody is.', () => Identity, optional)
  identity?: Identity;

  @Text('Send this as `X-CSRF-Token` with every request that changes something.', optional)
  csrfToken?: string;

  @Flag('Whether `/auth/login` offers single sign-on.')
  oidc!: boolean;
}

export class LoginQuery {
  @Text('The path in the inbox to land on afterwards.', { optional: true, max: 2048 })
  returnTo?: string;
}
