# An application with Inkwell and Litestream as native sidecars (Kubernetes 1.29 or newer).
# docs/operations/deploy.md gives the ConfigMap and the Secrets that it needs.
apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  clusterIP: None
  selector: {app: app}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: app
spec:
  serviceName: app
  replicas: 1 # A second pod would have a database of its own, and overwrite the same replica.
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532 # Every container is in this group, and so may use the socket.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      # These start in order and stop in reverse, so Litestream outlives the last write.
      initContainers:
        - name: fetch
          image: &litestream litestream/litestream:0.5.18
          workingDir: /var/lib/inkwell
          command: [sh, -ec]
          args:
            - |
              rm -f fetched.db*
              [ ! -e data.db ] || exit 0
              rm -rf .data.db-litestream
              # -if-replica-exists would take a replica that cannot be restored for none at all.
              listing=$(litestream ltx -level all "$LITESTREAM_REPLICA_URL")
              [ "$(echo "$listing" | wc -l)" -le 1 ] ||
                litestream restore -o fetched.db "$LITESTREAM_REPLICA_URL"
          env: &database
            - {name: INKWELL_DATABASE, value: /var/lib/inkwell/data.db}
          envFrom: &replica
            - secretRef: {name: litestream}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &litestream-mounts
            - {name: data, mountPath: /var/lib/inkwell}
            - {name: litestream, mountPath: /etc/litestream.yml, subPath: litestream.yml}
            - {name: scratch, mountPath: /tmp, subPath: litestream}
        - name: restore # Verifies the copy, and starts a new outbox epoch.
          image: &inkwell registry.example.com/inkwell:0.1.0 # From deploy/docker/Dockerfile.
          workingDir: /var/lib/inkwell
          command: [sh, -ec]
          args:
            - |
              rm -f inkwell-partial-*
              [ -e data.db ] || [ ! -e fetched.db ] ||
                inkwell restore --accept-bad-rows fetched.db data.db
              rm -f fetched.db*
          securityContext: *confined
          volumeMounts:
            - {name: data, mountPath: /var/lib/inkwell}
            - {name: scratch, mountPath: /tmp, subPath: inkwell}
        - name: litestream
          restartPolicy: Always
          image: *litestream
          args: [replicate]
          env: *database
          envFrom: *replica
          securityContext: *confined
          volumeMounts: *litestream-mounts
        - name: inkwell
          restartPolicy: Always
          image: *inkwell
          args: [--socket-mode, "0660"]
          env: # TCP is for backup.yaml, and for clients in other pods.
            - {name: INKWELL_LISTEN, value: "unix:/run/inkwell/inkwell.sock,0.0.0.0:7420"}
            - {name: INKWELL_TOKEN_FILE, value: /etc/inkwell/tokens}
            - {name: INKWELL_TLS_CERT, value: /etc/inkwell/tls.crt}
            - {name: INKWELL_TLS_KEY, value: /etc/inkwell/tls.key}
          resources: # The daemon takes two thirds of this limit as its --memory-limit.
            limits: {memory: 768Mi}
          securityContext: *confined
          startupProbe: # The application starts once this passes.
            exec: &answers
              command: [inkwell, health, --timeout, 3s]
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          readinessProbe:
            exec: *answers
            timeoutSeconds: 5
          livenessProbe: # Restarts a daemon that has halted, or whose socket is gone.
            exec: *answers
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /var/lib/inkwell}
            - {name: socket, mountPath: /run/inkwell}
            - {name: access, mountPath: /etc/inkwell}
            - {name: scratch, mountPath: /tmp, subPath: inkwell}
      containers:
        - name: app
          image: registry.example.com/app:1
          env:
            - {name: INKWELL_ADDRESS, value: "unix:/run/inkwell/inkwell.sock"}
          securityContext: *confined
          volumeMounts:
            - {name: socket, mountPath: /run/inkwell}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
        - {name: access, secret: {secretName: inkwell-access}}
        - {name: litestream, configMap: {name: litestream}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOncePod] # Choose block storage: SQLite's WAL does not work over NFS.
        resources:
          requests: {storage: 10Gi}
