#!/usr/bin/env bash
# Has a person review a text, checks the receipt, and prints what was released.
# Needs curl, jq and OpenSSL 3. Usage: review.sh ID TEXT
set -euo pipefail
id=$1 text=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

api() {
  # The token goes through a pipe, where other users of the machine cannot see it.
  curl -sS --fail-with-body --retry 10 --retry-connrefused -o "$work/reply" \
    -H @<(echo "Authorization: Bearer $COUNTERSIGN_TOKEN") "$COUNTERSIGN_URL$1" "${@:2}" ||
    { jq -r .detail "$work/reply" >&2; exit 2; }
}
unbase64url() { tr -- '-_' '+/' | sed 's/$/===/' | grep -oE '.{4}' | grep -v '^=' | openssl base64 -d; }
refuse() { echo "$1" >&2; exit 1; }

# Request. The id makes it safe to repeat, and lets a second run resume.
jq -n --arg id "$id" --arg text "$text" \
  '{id: $id, name: "reply", content: $text, schema: {type: "string"}}' >"$work/request"
api /v1/reviews -H 'Content-Type: application/json' --data-binary "@$work/request"

# Wait.
while [ "$(jq -r .status "$work/reply")" = pending ]; do api "/v1/reviews/default/$id?wait=30"; done
mv "$work/reply" "$work/review"

# Check the signature, with the published key that the receipt names.
IFS=. read -r header claims signature < <(jq -r .receipt "$work/review")
api /.well-known/jwks.json
kid=$(unbase64url <<<"$header" | jq -r .kid)
x=$(jq -er --arg kid "$kid" '.keys[] | select(.kid == $kid) | .x' "$work/reply") || refuse 'Unknown key'
unbase64url <<<"MCowBQYDK2VwAyEA$x" >"$work/key" # The prefix is the DER header of an Ed25519 key.
unbase64url <<<"$signature" >"$work/signature"
printf %s "$header.$claims" >"$work/signed"
openssl pkeyutl -verify -pubin -keyform DER -inkey "$work/key" -rawin -in "$work/signed" \
  -sigfile "$work/signature" >/dev/null || refuse 'Bad signature'

# Check the claims: this review, a person's approval, and the digest of this very text.
digest=sha256:$(jq -j '.decision.content | tojson' "$work/review" | openssl dgst -sha256 -r | cut -d' ' -f1)
unbase64url <<<"$claims" | jq -e --arg sub "default/$id" --arg digest "$digest" \
  '.sub == $sub and .status == "approved" and .by.type == "reviewer" and .digest == $digest' \
  >/dev/null || refuse 'No person approved this text'

jq -r .decision.content "$work/review"
