{{- if .Values.maintenance.toolbox.enabled }}
{{- $pod := dict "root" . "command" (list "sleep" "infinity") "restartPolicy" "Always" "backups" .Values.maintenance.backup.claimName }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "countersign.metadata" (list . "maintenance" "toolbox") | nindent 2 }}
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "countersign.selector" (list . "maintenance") | nindent 6 }}
  template:
    {{- include "countersign.maintenancePod" $pod | nindent 4 }}
{{- end }}
