# Pods of this class are on a network that ignores policies.
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: unpoliced}
handler: unpoliced
---
# No node takes pods of this class.
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: nowhere}
handler: runc
scheduling: {nodeSelector: {pool: absent}}
---
# The node has no such runtime.
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: uninstalled}
handler: uninstalled
