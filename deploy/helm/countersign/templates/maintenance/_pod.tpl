{{/* A pod that runs `.command` as the broker's operator. `.backups` and `.settings` add mounts. */}}
{{- define "countersign.maintenancePod" -}}
{{- $ := .root -}}
{{- $values := $.Values.maintenance -}}
{{- $operator := list $ "operator" -}}
{{- $files := include "countersign.hasBrokerFiles" $operator -}}
metadata:
  {{- include "countersign.podMetadata" (list $ "maintenance" $values dict) | nindent 2 }}
spec:
  {{- include "countersign.pod" (list $ $values) | nindent 2 }}
  {{- include "countersign.noApiAccess" $ | nindent 2 }}
  restartPolicy: {{ .restartPolicy | default "Never" }}
  terminationGracePeriodSeconds: 5
  containers:
    - name: countersign
      {{- include "countersign.container" (list $ $.Values.image) | nindent 6 }}
      command: {{ toJson .command }}
      env:
        {{- include "countersign.brokerEnv" $operator | nindent 8 }}
      resources:
        {{- toYaml $values.resources | nindent 8 }}
      volumeMounts:
        - { name: tmp, mountPath: /tmp }
        {{- if $files }}
        - { name: broker, mountPath: /run/countersign/broker, readOnly: true }
        {{- end }}
        {{- if .backups }}
        - { name: backups, mountPath: /backups }
        {{- end }}
        {{- if .settings }}
        - { name: settings, mountPath: /etc/countersign, readOnly: true }
        {{- end }}
  volumes:
    - { name: tmp, emptyDir: {} }
    {{- if $files }}
    {{- include "countersign.brokerVolume" $operator | nindent 4 }}
    {{- end }}
    {{- with .backups }}
    - name: backups
      persistentVolumeClaim:
        claimName: {{ . }}
    {{- end }}
    {{- with .settings }}
    - name: settings
      configMap:
        name: {{ . }}
    {{- end }}
{{- end -}}
