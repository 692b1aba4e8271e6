{{- if dig "broker" "durables" list .Values.settings }}
{{- $settings := include "countersign.name" (list . "durables") }}
{{- $command := list "countersign" "broker" "durables" "--config=/etc/countersign/settings.yaml" }}
{{- $pod := include "countersign.maintenancePod" (dict "root" . "command" $command "restartPolicy" "OnFailure" "settings" $settings) }}
{{- $declared := include "countersign.accountSettings" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "countersign.metadata" (list . "maintenance" "durables") | nindent 2 }}
data:
  settings.yaml: |
    {{- $declared | nindent 4 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "countersign.metadata" (list . "maintenance" (print "durables-" (print $pod $declared | sha256sum | trunc 8))) | nindent 2 }}
spec:
  # It fails until the broker is up and the services have made their streams.
  backoffLimit: 20
  template:
    {{- $pod | nindent 4 }}
{{- end }}
