# Three replicas on three nodes. Build the image from the Dockerfile, put its name below, and then:
#
#   curia certs curia-0 curia-1 curia-2 --host curia --host '*.curia-peers.NAMESPACE.svc'
#   (umask 077; head -c 24 /dev/urandom | base64 > password)
#   kubectl create secret generic curia --from-file=password --from-file=certs/ca.pem \
#     $(for i in 0 1 2; do
#         echo --from-file=curia-$i.pem=certs/curia-$i/cert.pem --from-file=curia-$i.key=certs/curia-$i/key.pem
#       done)
#   kubectl apply -f kubernetes.yaml
#
# Clients connect to curia:6379. For etcd's API at curia:2379, instead apply the output of
#
#   sed 's/6379/2379/g; s/value: redis/value: etcd/' kubernetes.yaml
#
# A StatefulSet's pods share their Secret, so each can read the others' keys.
apiVersion: v1
kind: Service
metadata:
  name: curia
spec:
  selector: {app: curia}
  ports:
    - {name: clients, port: 6379}
---
apiVersion: v1
kind: Service
metadata:
  name: curia-peers
spec:
  clusterIP: None
  # No replica is ready until it has found the others.
  publishNotReadyAddresses: true
  selector: {app: curia}
  ports:
    - {name: peers, port: 7379}
    - {name: metrics, port: 9379}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: curia
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: curia}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: curia
spec:
  serviceName: curia-peers
  # Change the members with `curia member` and CURIA_CLUSTER, never by this number alone.
  replicas: 3
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app: curia}
  template:
    metadata:
      labels: {app: curia}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # A stop writes all the data down.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: curia}
      containers:
        - name: curia
          image: curia:latest
          imagePullPolicy: IfNotPresent
          env:
            - name: CURIA_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: DOMAIN, value: "curia-peers.$(NAMESPACE).svc"}
            - name: CURIA_CLUSTER
              value: curia-0=curia-0.$(DOMAIN):7379,curia-1=curia-1.$(DOMAIN):7379,curia-2=curia-2.$(DOMAIN):7379
            - {name: CURIA_API, value: redis}
            - {name: CURIA_LISTEN, value: "0.0.0.0:6379"}
            - {name: CURIA_ADVERTISE, value: "$(CURIA_NAME).$(DOMAIN):6379"}
            - {name: CURIA_METRICS, value: "0.0.0.0:9379"}
            - {name: CURIA_PASSWORD_FILE, value: /etc/curia/password}
            - {name: CURIA_TLS_CA, value: /etc/curia/ca.pem}
            - {name: CURIA_TLS_CERT, value: "/etc/curia/$(CURIA_NAME).pem"}
            - {name: CURIA_TLS_KEY, value: "/etc/curia/$(CURIA_NAME).key"}
          ports:
            - {name: clients, containerPort: 6379}
            - {name: peers, containerPort: 7379}
            - {name: metrics, containerPort: 9379}
          # The port answers only once the data has been read back.
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/curia}
            - {name: secrets, mountPath: /etc/curia, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: curia, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
