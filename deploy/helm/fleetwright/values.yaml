image:
  # Required. Build the repository's Dockerfile, and push it where the cluster can pull it.
  repository: ""
  # The chart's appVersion, unless set.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required. A Secret of yours with the keys database-url, secret-key and admin-token.
# The chart makes none, so that no secret is kept in a release's history.
existingSecret: ""

# A Secret of type kubernetes.io/tls. With it, the API serves HTTPS.
tlsSecret: ""

# Workers only read, as after a database restore.
hold: false

# More flags of `fleetwright serve`, by name, such as {drift-interval: 5m, database-connections: 32}.
settings: {}

api:
  replicas: 2
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 2Gi}

worker:
  replicas: 2
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 2Gi}

service:
  type: ClusterIP
  port: 7070
  annotations: {}

# For the pods of both roles.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
