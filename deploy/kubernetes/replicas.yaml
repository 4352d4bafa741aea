# Read replicas at app-read:7420. Each follows what the primary's Litestream has stored.
apiVersion: v1
kind: Service
metadata:
  name: app-read
spec:
  selector: {app: app-read}
  ports:
    - {name: grpc, port: 7420}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-read
spec:
  replicas: 2
  selector:
    matchLabels: {app: app-read}
  template:
    metadata:
      labels: {app: app-read}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: follow
          restartPolicy: Always
          image: litestream/litestream:0.5.18
          workingDir: /var/lib/inkwell
          command: [sh, -ec]
          args:
            - |
              rm -f copy.db copy.db-txid
              exec litestream restore -f -follow-interval 250ms -o copy.db "$LITESTREAM_REPLICA_URL"
          envFrom:
            - secretRef: {name: litestream-read} # Keys that cannot write to the store.
          startupProbe:
            exec:
              command: [test, -e, /var/lib/inkwell/copy.db-txid]
            periodSeconds: 1
            failureThreshold: 3600
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: copy, mountPath: /var/lib/inkwell}
            - {name: scratch, mountPath: /tmp, subPath: litestream}
      containers:
        - name: inkwell
          image: registry.example.com/inkwell:0.1.0
          args: [--read-only, --follow]
          env:
            - {name: INKWELL_DATABASE, value: /var/lib/inkwell/copy.db}
            - {name: INKWELL_LISTEN, value: "unix:/run/inkwell/inkwell.sock,0.0.0.0:7420"}
            - {name: INKWELL_TOKEN_FILE, value: /etc/inkwell/tokens}
            - {name: INKWELL_TLS_CERT, value: /etc/inkwell/tls.crt}
            - {name: INKWELL_TLS_KEY, value: /etc/inkwell/tls.key}
          resources:
            limits: {memory: 768Mi}
          securityContext: *confined
          readinessProbe: # It fails after a torn update, which takes the pod out of the Service.
            exec:
              command: [inkwell, health, --timeout, 3s]
            periodSeconds: 2
            timeoutSeconds: 5
          volumeMounts:
            - {name: copy, mountPath: /var/lib/inkwell}
            - {name: access, mountPath: /etc/inkwell}
            - {name: scratch, mountPath: /run/inkwell, subPath: socket}
            - {name: scratch, mountPath: /tmp, subPath: inkwell}
      volumes:
        - {name: copy, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
        - {name: access, secret: {secretName: inkwell-access}}
