{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "countersign.metadata" (list $ "monitoring" "services") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "countersign.selector" (list $ "") | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .interval }}
      # A metric's `namespace` is that of its reviews, not the pod's.
      honorLabels: true
      # The alerts and the dashboard know a service by its job and an install by `install`.
      relabelings:
        - sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: countersign-$1
        - targetLabel: install
          replacement: {{ $.Release.Namespace }}/{{ $.Release.Name }}
{{- end }}
{{- end }}
