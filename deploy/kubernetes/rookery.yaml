# One partition of three replicas, for Kubernetes 1.28 or later. Another partition is another StatefulSet and budget.
# It needs the ConfigMap and the Secret that ../README.md makes.
apiVersion: v1
kind: Service
metadata:
  name: rookery
spec:
  clusterIP: None
  # A replica is not ready until it has reached its peers by these names.
  publishNotReadyAddresses: true
  selector: {app: rookery}
  ports:
    - {name: clients, port: 7400}
    - {name: engine, port: 7401}
    - {name: metrics, port: 9400}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rookery-p0
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: rookery, partition: "0"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rookery-p0
spec:
  serviceName: rookery
  replicas: 3
  # A partition's first start waits for all its replicas.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: rookery, partition: "0"}
  template:
    metadata:
      labels: {app: rookery, partition: "0"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9400"}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: rookery, partition: "0"}
      containers:
        - name: rookery
          image: rookery
          imagePullPolicy: IfNotPresent
          args: [server, --config, /etc/rookery/cluster.yaml, --node, p0r$(REPLICA), --metrics-port, "9400", --metrics-bind, 0.0.0.0]
          env:
            # For the metrics port, which has no TLS. The other ports keep theirs.
            - {name: ROOKERY_ALLOW_PLAINTEXT, value: "true"}
            - name: REPLICA
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
          ports:
            - {name: metrics, containerPort: 9400}
          startupProbe:
            httpGet: {path: /live, port: metrics}
            failureThreshold: 30
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 15
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/rookery, readOnly: true}
            - {name: tls, mountPath: /etc/rookery-tls, readOnly: true}
            - {name: data, mountPath: /var/lib/rookery}
      volumes:
        - name: settings
          configMap: {name: rookery}
        - name: tls
          secret: {secretName: rookery-p0, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
