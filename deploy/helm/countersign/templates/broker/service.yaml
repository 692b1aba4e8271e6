{{- if not .Values.broker.url }}
apiVersion: v1
kind: Service
metadata:
  {{- include "countersign.metadata" (list . "broker") | nindent 2 }}
spec:
  selector:
    {{- include "countersign.selector" (list . "broker") | nindent 4 }}
  ports:
    - { name: nats, port: 4222, targetPort: nats, appProtocol: tcp }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "countersign.metadata" (list . "broker" "broker-nodes") | nindent 2 }}
spec:
  clusterIP: None
  # A node is ready only once it has found the others.
  publishNotReadyAddresses: true
  selector:
    {{- include "countersign.selector" (list . "broker") | nindent 4 }}
  ports:
    - { name: cluster, port: 6222, targetPort: cluster, appProtocol: tcp }
{{- end }}
