{{- if (include "countersign.generated" . | fromYaml).names }}
{{- $pod := include "countersign.secretsPod" . }}
# No hook, so that Helm, Argo CD, Flux and `kubectl apply` all treat it alike: the other pods wait
# until their Secrets exist. A Job cannot be edited, so a changed one has a new name.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "countersign.metadata" (list . "secrets" (print "secrets-" (sha256sum $pod | trunc 8))) | nindent 2 }}
spec:
  backoffLimit: 10
  template:
    {{- $pod | nindent 4 }}
{{- end }}
