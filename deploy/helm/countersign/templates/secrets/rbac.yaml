{{- with (include "countersign.generated" . | fromYaml).names }}
{{- $this := list $ "secrets" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "countersign.metadata" $this | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "countersign.metadata" $this | nindent 2 }}
rules:
  # The Job creates by server-side apply, for which even `create` can be held to these names.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: {{ toJson . }}
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "countersign.metadata" $this | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "countersign.name" $this }}
subjects:
  - kind: ServiceAccount
    name: {{ include "countersign.name" $this }}
    namespace: {{ $.Release.Namespace | quote }}
{{- if $.Values.networkPolicy.enabled }}
---
# Its egress stays open: no selector can name the API server on every cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "countersign.metadata" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "countersign.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress: [{}]
{{- end }}
{{- end }}
