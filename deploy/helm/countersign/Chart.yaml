apiVersion: v2
name: countersign
description: A person signs off on an AI agent's output before anything uses it.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.25.0-0'
keywords: [approval, audit, human-in-the-loop, nats]
