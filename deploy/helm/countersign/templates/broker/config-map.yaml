{{- if not .Values.broker.url }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "countersign.metadata" (list . "broker") | nindent 2 }}
data:
  nats.conf: |
    {{- include "countersign.brokerConfig" . | nindent 4 }}
  settings.yaml: |
    {{- include "countersign.accountSettings" . | nindent 4 }}
{{- end }}
