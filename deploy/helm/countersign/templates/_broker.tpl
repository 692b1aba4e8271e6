{{/* What a node may store: its volume, less a tenth for the file system and the Raft logs. */}}
{{- define "countersign.storeBytes" -}}
{{- div (mul (trimSuffix "Gi" .Values.broker.bundled.storage.size) 1073741824 9) 10 -}}
{{- end -}}

{{- define "countersign.streamReplicas" -}}
{{- $broker := .Values.broker -}}
{{- $broker.streamReplicas | default (ternary (min 3 $broker.bundled.replicas) 3 (empty $broker.url)) -}}
{{- end -}}

{{- define "countersign.brokerUrl" -}}
{{- $scheme := ternary "tls" "nats" (not (empty .Values.broker.bundled.tlsSecretName)) -}}
{{- $host := printf "%s.%s.svc" (include "countersign.name" (list . "broker")) .Release.Namespace -}}
{{- default (printf "%s://%s:4222" $scheme $host) .Values.broker.url -}}
{{- end -}}

{{- define "countersign.brokerCaSecret" -}}
{{- .Values.broker.tls.caSecretName | default (ternary .Values.broker.bundled.tlsSecretName "" (empty .Values.broker.url)) -}}
{{- end -}}

{{/* (list $ USER): the environment with which USER connects. */}}
{{- define "countersign.brokerEnv" -}}
{{- $ := first . -}}
{{- $user := last . -}}
{{- $broker := $.Values.broker -}}
- name: NATS_URL
  value: {{ include "countersign.brokerUrl" $ | quote }}
- name: NATS_REPLICAS
  value: {{ include "countersign.streamReplicas" $ | quote }}
{{- if eq $broker.credentials.type "password" }}
- name: NATS_USER
  value: {{ $user }}
- name: NATS_PASSWORD
  valueFrom:
    secretKeyRef:
      name: {{ include "countersign.brokerSecret" $ }}
      key: {{ $user }}
{{- else if eq $broker.credentials.type "creds" }}
- name: NATS_CREDS
  value: /run/countersign/broker/user.creds
{{- end }}
{{- if include "countersign.brokerCaSecret" $ }}
- name: NATS_CA
  value: /run/countersign/broker/ca.crt
{{- end }}
{{- if get $broker.tls.clientSecretNames $user }}
- name: NATS_CERT
  value: /run/countersign/broker/tls.crt
- name: NATS_KEY
  value: /run/countersign/broker/tls.key
{{- end }}
{{- end -}}

{{/* (list $ USER): the volume with the files that those variables name. */}}
{{- define "countersign.brokerVolume" -}}
{{- $ := first . -}}
{{- $user := last . -}}
- name: broker
  projected:
    defaultMode: 0440
    sources:
      {{- if eq $.Values.broker.credentials.type "creds" }}
      - secret:
          name: {{ include "countersign.brokerSecret" $ }}
          items: [{ key: {{ $user }}.creds, path: user.creds }]
      {{- end }}
      {{- with include "countersign.brokerCaSecret" $ }}
      - secret:
          name: {{ . }}
          items: [{ key: ca.crt, path: ca.crt }]
      {{- end }}
      {{- with get $.Values.broker.tls.clientSecretNames $user }}
      - secret:
          name: {{ . }}
          items: [{ key: tls.crt, path: tls.crt }, { key: tls.key, path: tls.key }]
      {{- end }}
{{- end -}}

{{/* (list $ USER): not empty if that volume has any file. */}}
{{- define "countersign.hasBrokerFiles" -}}
{{- if contains "- secret:" (include "countersign.brokerVolume" .) }}true{{ end -}}
{{- end -}}

{{- define "countersign.brokerConfig" -}}
{{- $bundled := .Values.broker.bundled -}}
server_name: $POD_NAME
listen: "0.0.0.0:4222"
http: "0.0.0.0:8222"
pid_file: "/run/nats/nats.pid"
lame_duck_grace_period: "5s"
lame_duck_duration: "30s"

jetstream {
  store_dir: "/var/lib/nats"
  max_file_store: {{ include "countersign.storeBytes" . }}
  # Otherwise a write is acknowledged up to two minutes before it is on disk.
  sync_interval: always
}
{{- if $bundled.tlsSecretName }}

tls {
  cert_file: "/run/tls/tls.crt"
  key_file: "/run/tls/tls.key"
}
{{- end }}
{{- if gt (int $bundled.replicas) 1 }}

cluster {
  name: {{ include "countersign.fullname" . | quote }}
  listen: "0.0.0.0:6222"
  # Clients keep to the Service's name, and never learn the pods' addresses.
  no_advertise: true
  authorization { user: route, password: $QUOTED_ROUTE_PASSWORD }
  routes: $ROUTES
  {{- if $bundled.tlsSecretName }}
  tls {
    cert_file: "/run/tls/tls.crt"
    key_file: "/run/tls/tls.key"
    ca_file: "/run/tls/ca.crt"
  }
  {{- end }}
}
{{- end }}

# Written by the init container, from the settings. The path is relative to this file.
include "../../run/nats/accounts.conf"
{{- end -}}
