apiVersion: v2
name: moorline
description: Keeps Kubernetes Services the way they were declared
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.23.0-0"
