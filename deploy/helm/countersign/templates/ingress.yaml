{{- if .Values.ingress.enabled }}
{{- $host := required "Set ingress.host." .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "countersign.metadata" (list . "ingress") | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- range $name, $service := include "countersign.services" . | fromYaml }}
          {{- range $type, $paths := dict "Prefix" $service.paths "Exact" $service.exactPaths }}
          {{- range $paths }}
          - path: {{ . }}
            {{- /* ingress-nginx refuses a dot in a path of any other type. */}}
            pathType: {{ ternary "ImplementationSpecific" $type (contains "." .) }}
            backend:
              service:
                name: {{ include "countersign.name" (list $ $name) }}
                port: { name: http }
          {{- end }}
          {{- end }}
          {{- end }}
{{- end }}
