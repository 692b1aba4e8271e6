{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "countersign.metadata" (list . "maintenance") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "countersign.selector" (list . "maintenance") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- include "countersign.egress" (list . false) | nindent 4 }}
{{- end }}
