{{- $components := include "countersign.services" . | fromYaml | keys | sortAlpha }}
{{- range ternary (append $components "broker") $components (empty .Values.broker.url) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "countersign.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "countersign.selector" (list $ .) | nindent 6 }}
{{- end }}
