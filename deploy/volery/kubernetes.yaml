# Three gateways for the nodes of ../kubernetes/rookery.yaml. The connect string is volery:2181.
# It needs the ConfigMap and the Secret that ../README.md makes.
apiVersion: v1
kind: Service
metadata:
  name: volery
spec:
  # Not headless: ZooKeeper's older clients resolve a name only once, and a gateway's address changes when it restarts.
  selector: {app: volery}
  ports:
    - {name: clients, port: 2181}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: volery
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: volery}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: volery
spec:
  replicas: 3
  selector:
    matchLabels: {app: volery}
  template:
    metadata:
      labels: {app: volery}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9400"}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: volery
          image: rookery
          imagePullPolicy: IfNotPresent
          args: [volery, --config, /etc/rookery/cluster.yaml, --bind, 0.0.0.0, --metrics-port, "9400", --metrics-bind, 0.0.0.0]
          env:
            # For the clients' port and the metrics port. Connections to the nodes keep their TLS.
            - {name: ROOKERY_ALLOW_PLAINTEXT, value: "true"}
          ports:
            - {name: clients, containerPort: 2181}
            - {name: metrics, containerPort: 9400}
          startupProbe:
            tcpSocket: {port: clients}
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
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/rookery, readOnly: true}
            - {name: tls, mountPath: /etc/rookery-tls, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: rookery}
        - name: tls
          secret: {secretName: volery, defaultMode: 0440}
