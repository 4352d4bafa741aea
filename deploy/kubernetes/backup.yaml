# A verified backup of the primary each night, of which seven are kept.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: app-backups
spec:
  accessModes: [ReadWriteOnce] # Block storage: the last rename of a backup does not work over NFS.
  resources:
    requests: {storage: 80Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: app-backup
spec:
  schedule: 0 3 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              image: registry.example.com/inkwell:0.1.0
              workingDir: /backups
              command: [sh, -ec]
              args:
                - |
                  rm -f inkwell-partial-*
                  exec inkwell backup --keep 7 --accept-bad-rows --ca "$AUTHORITY" .
              env:
                - {name: INKWELL_ADDRESS, value: "app:7420"}
                - {name: AUTHORITY, value: /etc/inkwell/ca.crt}
                - name: INKWELL_TOKEN
                  valueFrom:
                    secretKeyRef: {name: inkwell-backup, key: token}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: backups, mountPath: /backups}
                - {name: authority, mountPath: /etc/inkwell}
                - {name: scratch, mountPath: /tmp}
          volumes:
            - {name: scratch, emptyDir: {}}
            - {name: backups, persistentVolumeClaim: {claimName: app-backups}}
            - name: authority
              secret:
                secretName: inkwell-access
                items: [{key: ca.crt, path: ca.crt}]
