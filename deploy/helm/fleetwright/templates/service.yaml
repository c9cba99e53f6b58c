{{- $api := dict "root" $ "role" "api" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fleetwright.name" . }}
  labels: {{- include "fleetwright.labels" $api | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "fleetwright.selector" $api | nindent 4 }}
  ports:
    - name: {{ ternary "http" "https" (empty .Values.tlsSecret) }}
      port: {{ .Values.service.port }}
      targetPort: http
