import type { ReceiptKey, ReceiptKeySet } from '@countersign/contracts';
import type { HttpClient } from '../http';

/** How long a key that the operator has withdrawn may still be trusted. */
const FRESH_FOR_MS = 5 * 60_000;

/** The receipt keys that one gate publishes. */
export class PublishedKeys {
  #keys: ReceiptKey[] = [];
  #freshUntil = 0;

  constructor(private readonly http: HttpClient) {}

  /** Asks again for a key that it does not know, which is how a rotation shows. */
  async find(kid: string, signal?: AbortSignal): Promise<ReceiptKey | undefined> {
    const known = () => this.#keys.find((key) => key.kid === kid);
    if (Date.now() >= this.#freshUntil || !known()) {
      this.#keys = (await this.http.get<ReceiptKeySet>('/.well-known/jwks.json', { signal })).keys;
      this.#freshUntil = Date.now() + FRESH_FOR_MS;
    }
    return known();
  }
}
