{{- range $name, $_ := include "countersign.services" . | fromYaml }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "countersign.metadata" (list $ $name) | nindent 2 }}
data:
  settings.yaml: |
    {{- include "countersign.settings" (list $ $name) | nindent 4 }}
{{- end }}
