{{- range $name, $_ := include "countersign.services" . | fromYaml }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "countersign.metadata" (list $ $name) | nindent 2 }}
spec:
  selector:
    {{- include "countersign.selector" (list $ $name) | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http, appProtocol: http }
{{- end }}
