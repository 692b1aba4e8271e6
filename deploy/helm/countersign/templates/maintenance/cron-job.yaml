{{- $jobs := dict }}
{{- with .Values.maintenance.backup }}
{{- if .schedule }}
{{- $claim := required "Set maintenance.backup.claimName." .claimName }}
{{- $command := list "countersign" "backup" "/backups" (print "--keep=" .keep) }}
{{- $_ := set $jobs "backup" (dict "root" $ "schedule" .schedule "command" $command "backups" $claim) }}
{{- end }}
{{- end }}
{{- with .Values.maintenance.retention }}
{{- if .schedule }}
{{- $command := list "countersign" "retention" (print "--older-than=" .olderThan) }}
{{- $_ := set $jobs "retention" (dict "root" $ "schedule" .schedule "command" $command) }}
{{- end }}
{{- end }}
{{- range $name, $job := $jobs }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "countersign.metadata" (list $ "maintenance" $name) | nindent 2 }}
spec:
  schedule: {{ quote $job.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        {{- include "countersign.maintenancePod" $job | nindent 8 }}
{{- end }}
