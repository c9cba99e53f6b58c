{{- $secret := required "set existingSecret to a Secret with database-url, secret-key and admin-token" .Values.existingSecret }}
{{- $image := required "set image.repository to where you pushed the image" .Values.image.repository }}
{{- range $role := list "api" "worker" }}
{{- $part := dict "root" $ "role" $role }}
{{- $values := index $.Values $role }}
{{- $isApi := eq $role "api" }}
{{- $tls := and $isApi (not (empty $.Values.tlsSecret)) }}
{{- $scheme := ternary "HTTPS" "HTTP" $tls }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "fleetwright.name" $ }}-{{ $role }}
  labels: {{- include "fleetwright.labels" $part | nindent 4 }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {{- include "fleetwright.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "fleetwright.labels" $part | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7070"
        prometheus.io/scheme: {{ lower $scheme }}
        {{- with $.Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      # A Service named fleetwright would otherwise add variables that look like our settings.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      tolerations: {{ toJson $.Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "fleetwright.selector" $part | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fleetwright
          image: {{ printf "%s:%s" $image (toString (default $.Chart.AppVersion $.Values.image.tag)) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            - serve
            - --role={{ $role }}
            - --listen=0.0.0.0:7070
            {{- if and $.Values.hold (not $isApi) }}
            - --hold
            {{- end }}
            {{- if $tls }}
            - --tls-cert=/etc/fleetwright/tls/tls.crt
            - --tls-key=/etc/fleetwright/tls/tls.key
            {{- end }}
            {{- range $flag, $value := $.Values.settings }}
            - {{ printf "--%s=%v" $flag $value | quote }}
            {{- end }}
          env:
            {{- range $key := list "database-url" "secret-key" "admin-token" }}
            {{- if or $isApi (ne $key "admin-token") }}
            - name: FLEETWRIGHT_{{ $key | upper | replace "-" "_" }}
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: {{ $key }}}
            {{- end }}
            {{- end }}
            {{- with $.Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: http, containerPort: 7070}
          # Nothing answers until migrations have ended.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 6
          {{- if $isApi }}
          # Requests keep arriving for a moment after a pod has been taken out of its Service.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          resources: {{ toJson $values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            {{- if $tls }}
            - {name: tls, mountPath: /etc/fleetwright/tls, readOnly: true}
            {{- end }}
            {{- with $.Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        {{- if $tls }}
        - name: tls
          secret: {secretName: {{ quote $.Values.tlsSecret }}}
        {{- end }}
        {{- with $.Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "fleetwright.name" $ }}-{{ $role }}
  labels: {{- include "fleetwright.labels" $part | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "fleetwright.selector" $part | nindent 6 }}
{{- end }}
