apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "countersign.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "countersign.labels" (list . "") | nindent 4 }}
automountServiceAccountToken: false
