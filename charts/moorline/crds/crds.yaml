# Written by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedservices.moorline.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: moorline.dev
  names:
    kind: ManagedService
    plural: managedservices
    singular: managedservice
    shortNames:
    - msvc
    categories:
    - moorline
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: A Service that Moorline manages as declared.
        properties:
          apiVersion:
            type: string
            description: The version of this schema.
          kind:
            type: string
            description: The kind of this object.
          metadata:
            type: object
          spec:
            type: object
            description: The Service to manage.
            properties:
              serviceName:
                type: string
                description: "The Service's name; this object's by default. Changing it makes a new Service with new addresses. The old one stays until the new one has its address and ready endpoints."
                maxLength: 63
                pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"
              retireAfter:
                type: string
                description: After a change of serviceName, how long the old Service stays once the new one serves, such as 1h30m.
                maxLength: 32
                pattern: "^(([0-9]{1,5}(\\.[0-9]+)?)(ms|s|m|h))+$"
              follow:
                type: object
                description: Names the Service whose selector and ports are the lowest layer, in this namespace. Give exactly one of name and matchLabels.
                properties:
                  name:
                    type: string
                    description: Its name.
                    minLength: 1
                    maxLength: 253
                  matchLabels:
                    type: object
                    description: Labels of the Service whose selector and ports are the lowest layer.
                    additionalProperties:
                      type: string
                    minProperties: 1
                minProperties: 1
                maxProperties: 1
              followPorts:
                type: array
                description: Take only these ports of the followed Service, each by its name, or as 80/TCP. By default it takes all of them, also those that are added later.
                items:
                  type: string
                  minLength: 1
              profiles:
                type: array
                description: ServiceProfiles to lay under the template, lowest first.
                items:
                  type: string
                  minLength: 1
              template:
                type: object
                description: "A layer of the Service: labels, annotations, and any field of a Service's spec."
                properties:
                  metadata:
                    type: object
                    description: Labels and annotations. They merge by key with those of lower layers and other writers.
                    properties:
                      labels:
                        type: object
                        description: Labels to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      annotations:
                        type: object
                        description: Annotations to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                    nullable: true
                  spec:
                    type: object
                    description: "Any field of a Service's spec, also those not listed here."
                    properties:
                      type:
                        type: string
                        description: How the Service is reached.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        - ExternalName
                        - ""
                        - null
                        nullable: true
                      externalTrafficPolicy:
                        type: string
                        description: "Local keeps client addresses; Cluster uses any node."
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      internalTrafficPolicy:
                        type: string
                        description: The same, for clients in the cluster.
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      selector:
                        type: object
                        description: "The pods' labels. It replaces a lower layer's selector whole."
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      ports:
                        type: array
                        description: Ports to add, change or delete.
                        items:
                          type: object
                          description: "A port. It matches a lower layer's by name, else by port and protocol, and merges field by field."
                          properties:
                            name:
                              type: string
                              description: "The port's name."
                              nullable: true
                            port:
                              type: integer
                              description: The number that the Service listens on.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            nodePort:
                              type: integer
                              description: The number on each node. Left out, it is allocated once and kept.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            protocol:
                              type: string
                              description: TCP by default.
                              enum:
                              - TCP
                              - UDP
                              - SCTP
                              - ""
                              - null
                              nullable: true
                            "$patch":
                              type: string
                              description: Removes the port that this entry names.
                              enum:
                              - delete
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  unset:
                    type: array
                    description: "Paths to treat as null, which `kubectl apply` would drop: metadata.annotations[key] must be absent, and spec.loadBalancerSourceRanges or spec.ports[name].nodePort is withdrawn from lower layers."
                    items:
                      type: string
                      minLength: 1
                nullable: true
              perPod:
                type: object
                description: Makes one Service, NAME-ORDINAL, for each replica of a StatefulSet.
                properties:
                  statefulSet:
                    type: string
                    description: The StatefulSet, in this namespace.
                    minLength: 1
                    maxLength: 253
                required:
                - statefulSet
              cede:
                type: array
                description: Paths, such as spec.selector, that are left to other writers once the Service exists.
                items:
                  type: string
                  minLength: 1
              replace:
                type: string
                description: Whether an immutable field may be changed, which can lose an address. Never by default.
                enum:
                - Never
                - IfRequired
              adopt:
                type: boolean
                description: Take over a Service of this name that something else made.
              deletionPolicy:
                type: string
                description: Orphan never deletes the Service. Delete is the default, but Orphan for an adopted Service.
                enum:
                - Delete
                - Orphan
              suspend:
                type: boolean
                description: Stop writing the Service.
          status:
            type: object
            description: What the operator last saw.
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes.
                format: int64
              conditions:
                type: array
                description: The first is Ready, or Suspended in its place. The others are present only while true.
                items:
                  type: object
                  description: One condition.
                  properties:
                    type:
                      type: string
                      description: What the condition is about.
                    status:
                      type: string
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                    reason:
                      type: string
                      description: The cause, in one CamelCase word.
                    message:
                      type: string
                      description: The cause, and how to fix it.
                    observedGeneration:
                      type: integer
                      description: The generation that it describes.
                    lastTransitionTime:
                      type: string
                      description: When status last changed.
                      format: date-time
                  required:
                  - type
                  - status
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              services:
                type: array
                description: The Services that it manages.
                items:
                  type: object
                  description: One Service.
                  properties:
                    name:
                      type: string
                      description: "The Service's name."
                    uid:
                      type: string
                      description: Its uid.
                    type:
                      type: string
                      description: Its type.
                    clusterIPs:
                      type: array
                      description: Its cluster IPs, requested again if it is deleted.
                      items:
                        type: string
                        minLength: 1
                    addresses:
                      type: array
                      description: "Its load balancer's IPs or host names."
                      items:
                        type: string
                        minLength: 1
                    ports:
                      type: array
                      description: Its ports. Node ports are requested again if it is deleted.
                      items:
                        type: object
                        description: One port.
                        properties:
                          name:
                            type: string
                            description: "The port's name."
                          port:
                            type: integer
                            description: Its number.
                          protocol:
                            type: string
                            description: Its protocol.
                          nodePort:
                            type: integer
                            description: Its node port.
                    healthCheckNodePort:
                      type: integer
                      description: Its health check node port.
                    awaitsPods:
                      type: string
                      description: Set from when the selector is written until it has had a ready pod.
                    adopted:
                      type: boolean
                      description: Something else made the Service.
                    mirrors:
                      type: string
                      description: The Service from which its endpoints are copied.
                    failedReplacement:
                      type: string
                      description: A hash of the declaration whose replacement was rolled back, and is not tried again.
                    follows:
                      type: string
                      description: The Service from which it takes its selector.
                    followsLabels:
                      type: string
                      description: The labels by which that Service was found.
                    orphaned:
                      type: boolean
                      description: It is retiring, and is let go in the end instead of deleted.
                    retiring:
                      type: object
                      description: Present while it is the old Service of a rename.
                      properties:
                        successor:
                          type: string
                          description: "The Service that takes its place; the first, if there are several."
                        since:
                          type: string
                          description: When the successor began to serve, which is when spec.retireAfter starts.
                          format: date-time
                        until:
                          type: string
                          description: When it is deleted, provided that the successor serves then.
                          format: date-time
              summary:
                type: object
                description: "For the columns of `kubectl get`."
                properties:
                  service:
                    type: string
                    description: The service column.
                  type:
                    type: string
                    description: The type column.
                  address:
                    type: string
                    description: The address column.
                  ports:
                    type: string
                    description: The ports column.
                  mode:
                    type: string
                    description: The mode column.
              waits:
                type: array
                description: What the operator waits for. Each wait is limited by its --wait-timeout.
                items:
                  type: object
                  description: One wait.
                  properties:
                    service:
                      type: string
                      description: "The Service's name."
                    reason:
                      type: string
                      description: "What is awaited, as a condition's reason."
                    declaration:
                      type: string
                      description: A hash of what was asked for. When that changes, the wait starts again.
                    since:
                      type: string
                      description: When the wait began.
                      format: date-time
                    timedOut:
                      type: boolean
                      description: It has lasted longer than the limit.
            default:
              observedGeneration: -1
        required:
        - spec
    additionalPrinterColumns:
    - name: Service
      type: string
      jsonPath: ".status.summary.service"
    - name: Type
      type: string
      jsonPath: ".status.summary.type"
    - name: Address
      type: string
      jsonPath: ".status.summary.address"
    - name: Ports
      type: string
      jsonPath: ".status.summary.ports"
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Reason
      type: string
      jsonPath: ".status.conditions[0].reason"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    - name: Message
      type: string
      jsonPath: ".status.conditions[0].message"
      priority: 1
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: serviceprofiles.moorline.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: moorline.dev
  names:
    kind: ServiceProfile
    plural: serviceprofiles
    singular: serviceprofile
    shortNames:
    - svcprofile
    categories:
    - moorline
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: A layer that many Services share.
        properties:
          apiVersion:
            type: string
            description: The version of this schema.
          kind:
            type: string
            description: The kind of this object.
          metadata:
            type: object
          spec:
            type: object
            description: A layer that many Services share.
            properties:
              template:
                type: object
                description: "A layer of the Service: labels, annotations, and any field of a Service's spec."
                properties:
                  metadata:
                    type: object
                    description: Labels and annotations. They merge by key with those of lower layers and other writers.
                    properties:
                      labels:
                        type: object
                        description: Labels to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      annotations:
                        type: object
                        description: Annotations to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                    nullable: true
                  spec:
                    type: object
                    description: "Any field of a Service's spec, also those not listed here."
                    properties:
                      type:
                        type: string
                        description: How the Service is reached.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        - ExternalName
                        - ""
                        - null
                        nullable: true
                      externalTrafficPolicy:
                        type: string
                        description: "Local keeps client addresses; Cluster uses any node."
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      internalTrafficPolicy:
                        type: string
                        description: The same, for clients in the cluster.
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      selector:
                        type: object
                        description: "The pods' labels. It replaces a lower layer's selector whole."
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      ports:
                        type: array
                        description: Ports to add, change or delete.
                        items:
                          type: object
                          description: "A port. It matches a lower layer's by name, else by port and protocol, and merges field by field."
                          properties:
                            name:
                              type: string
                              description: "The port's name."
                              nullable: true
                            port:
                              type: integer
                              description: The number that the Service listens on.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            nodePort:
                              type: integer
                              description: The number on each node. Left out, it is allocated once and kept.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            protocol:
                              type: string
                              description: TCP by default.
                              enum:
                              - TCP
                              - UDP
                              - SCTP
                              - ""
                              - null
                              nullable: true
                            "$patch":
                              type: string
                              description: Removes the port that this entry names.
                              enum:
                              - delete
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  unset:
                    type: array
                    description: "Paths to treat as null, which `kubectl apply` would drop: metadata.annotations[key] must be absent, and spec.loadBalancerSourceRanges or spec.ports[name].nodePort is withdrawn from lower layers."
                    items:
                      type: string
                      minLength: 1
                nullable: true
              protect:
                type: array
                description: Paths that higher layers may restate but not change.
                items:
                  type: string
                  minLength: 1
        required:
        - spec
    additionalPrinterColumns:
    - name: Type
      type: string
      jsonPath: ".spec.template.spec.type"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: serviceoverrides.moorline.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: moorline.dev
  names:
    kind: ServiceOverride
    plural: serviceoverrides
    singular: serviceoverride
    shortNames:
    - svco
    categories:
    - moorline
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: Pins fields on Services that something else owns.
        properties:
          apiVersion:
            type: string
            description: The version of this schema.
          kind:
            type: string
            description: The kind of this object.
          metadata:
            type: object
          spec:
            type: object
            description: The fields to pin.
            properties:
              mode:
                type: string
                description: Enforce, the default, pins the fields. Default sets only those that the owner leaves unset. Report writes nothing, and counts the Services that Enforce would change.
                enum:
                - Enforce
                - Default
                - Report
              target:
                type: object
                description: The Services to pin fields on, in this namespace. Give either name, or any of the others.
                properties:
                  name:
                    type: string
                    description: "One Service's name."
                    minLength: 1
                    maxLength: 253
                  matchLabels:
                    type: object
                    description: Labels that a Service must have.
                    additionalProperties:
                      type: string
                  matchExpressions:
                    type: array
                    description: Requirements on the labels of a Service.
                    items:
                      type: object
                      description: One requirement.
                      properties:
                        key:
                          type: string
                          description: "The label's key."
                          minLength: 1
                          maxLength: 317
                          pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                        operator:
                          type: string
                          description: What is asked of it.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                        values:
                          type: array
                          description: For In and NotIn, at least one. For the others, none.
                          items:
                            type: string
                            maxLength: 63
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          maxItems: 100
                      required:
                      - key
                      - operator
                      x-kubernetes-validations:
                      - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                        message: In and NotIn need values, and Exists and DoesNotExist take none
                    maxItems: 100
                  types:
                    type: array
                    description: Only Services of these types. The type that a ServiceOverride has pinned counts.
                    items:
                      type: string
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      - ExternalName
                minProperties: 1
                x-kubernetes-validations:
                - rule: "has(self.name) != (has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0 || has(self.types) && size(self.types) > 0)"
                  message: needs either name, or any of matchLabels, matchExpressions and types
              profiles:
                type: array
                description: ServiceProfiles to lay under the template, lowest first.
                items:
                  type: string
                  minLength: 1
              template:
                type: object
                description: "A layer of the Service: labels, annotations, and any field of a Service's spec."
                properties:
                  metadata:
                    type: object
                    description: Labels and annotations. They merge by key with those of lower layers and other writers.
                    properties:
                      labels:
                        type: object
                        description: Labels to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      annotations:
                        type: object
                        description: Annotations to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                    nullable: true
                  spec:
                    type: object
                    description: "Any field of a Service's spec, also those not listed here."
                    properties:
                      type:
                        type: string
                        description: How the Service is reached.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        - ExternalName
                        - ""
                        - null
                        nullable: true
                      externalTrafficPolicy:
                        type: string
                        description: "Local keeps client addresses; Cluster uses any node."
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      internalTrafficPolicy:
                        type: string
                        description: The same, for clients in the cluster.
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      selector:
                        type: object
                        description: "The pods' labels. It replaces a lower layer's selector whole."
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      ports:
                        type: array
                        description: Ports to add, change or delete.
                        items:
                          type: object
                          description: "A port. It matches a lower layer's by name, else by port and protocol, and merges field by field."
                          properties:
                            name:
                              type: string
                              description: "The port's name."
                              nullable: true
                            port:
                              type: integer
                              description: The number that the Service listens on.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            nodePort:
                              type: integer
                              description: The number on each node. Left out, it is allocated once and kept.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            protocol:
                              type: string
                              description: TCP by default.
                              enum:
                              - TCP
                              - UDP
                              - SCTP
                              - ""
                              - null
                              nullable: true
                            "$patch":
                              type: string
                              description: Removes the port that this entry names.
                              enum:
                              - delete
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  unset:
                    type: array
                    description: "Paths to treat as null, which `kubectl apply` would drop: metadata.annotations[key] must be absent, and spec.loadBalancerSourceRanges or spec.ports[name].nodePort is withdrawn from lower layers."
                    items:
                      type: string
                      minLength: 1
                nullable: true
            required:
            - target
          status:
            type: object
            description: What the operator last saw.
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes.
                format: int64
              conditions:
                type: array
                description: The first is Ready, or Suspended in its place. The others are present only while true.
                items:
                  type: object
                  description: One condition.
                  properties:
                    type:
                      type: string
                      description: What the condition is about.
                    status:
                      type: string
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                    reason:
                      type: string
                      description: The cause, in one CamelCase word.
                    message:
                      type: string
                      description: The cause, and how to fix it.
                    observedGeneration:
                      type: integer
                      description: The generation that it describes.
                    lastTransitionTime:
                      type: string
                      description: When status last changed.
                      format: date-time
                  required:
                  - type
                  - status
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              targets:
                type: array
                description: The first 100 Services that it pins fields on.
                items:
                  type: object
                  description: One Service.
                  properties:
                    name:
                      type: string
                      description: "The Service's name."
                    uid:
                      type: string
                      description: Its uid.
                    type:
                      type: string
                      description: Its type.
                    clusterIPs:
                      type: array
                      description: Its cluster IPs, requested again if it is deleted.
                      items:
                        type: string
                        minLength: 1
                    addresses:
                      type: array
                      description: "Its load balancer's IPs or host names."
                      items:
                        type: string
                        minLength: 1
                    ports:
                      type: array
                      description: Its ports. Node ports are requested again if it is deleted.
                      items:
                        type: object
                        description: One port.
                        properties:
                          name:
                            type: string
                            description: "The port's name."
                          port:
                            type: integer
                            description: Its number.
                          protocol:
                            type: string
                            description: Its protocol.
                          nodePort:
                            type: integer
                            description: Its node port.
                    healthCheckNodePort:
                      type: integer
                      description: Its health check node port.
                    awaitsPods:
                      type: string
                      description: Set from when the selector is written until it has had a ready pod.
                    namespace:
                      type: string
                      description: "The Service's namespace, in a ClusterServiceOverride."
                    pinned:
                      type: array
                      description: The paths that this override holds.
                      items:
                        type: string
                        minLength: 1
                    record:
                      type: array
                      description: "A copy of what restoring the owner's values takes. The Service holds the original."
                      items:
                        type: object
                        description: One path.
                        properties:
                          path:
                            type: string
                            description: The path.
                          held:
                            type: array
                            description: "Values that are ours and not the owner's, newest first."
                            items:
                              type: string
                              description: As JSON.
                          owner:
                            type: string
                            description: "The owner's value, as JSON."
                          implied:
                            type: boolean
                            description: It is not pinned, but a pinned type or policy forbids or keeps it.
                          resends:
                            type: integer
                            description: At least this many writes carried another value.
                          resentBy:
                            type: string
                            description: The field manager of the last of them.
                    judged:
                      type: string
                      description: A hash of the template and profiles that were last tried on the Service.
                    rejected:
                      type: boolean
                      description: The server refused the pins, so the webhook holds only those already in effect.
                    duringOutage:
                      type: string
                      description: Refuse if its updates and deletion fail while the webhook is down, or else Allow.
              targetCount:
                type: integer
                description: How many Services it pins fields on.
              differingCount:
                type: integer
                description: In mode Report, how many Services Enforce would change.
              differing:
                type: array
                description: The first 50 of them.
                items:
                  type: object
                  description: One Service.
                  properties:
                    namespace:
                      type: string
                      description: Its namespace.
                    name:
                      type: string
                      description: Its name.
                    paths:
                      type: array
                      description: The first fields that differ.
                      items:
                        type: string
                        minLength: 1
              refuseDuringOutage:
                type: array
                description: Targets of these types cannot be updated or deleted while the webhook is down.
                items:
                  type: string
                  minLength: 1
              lastGood:
                type: object
                description: What a new Service gets while the template or a profile is invalid or refused.
                properties:
                  hash:
                    type: string
                    description: A hash of the layers.
                  target:
                    type: string
                    description: The target that they were for.
                  layers:
                    type: string
                    description: The profiles and the template, as JSON.
              summary:
                type: object
                description: "For the columns of `kubectl get`."
                properties:
                  service:
                    type: string
                    description: The service column.
                  type:
                    type: string
                    description: The type column.
                  address:
                    type: string
                    description: The address column.
                  ports:
                    type: string
                    description: The ports column.
                  mode:
                    type: string
                    description: The mode column.
              waits:
                type: array
                description: What the operator waits for. Each wait is limited by its --wait-timeout.
                items:
                  type: object
                  description: One wait.
                  properties:
                    service:
                      type: string
                      description: "The Service's name."
                    reason:
                      type: string
                      description: "What is awaited, as a condition's reason."
                    declaration:
                      type: string
                      description: A hash of what was asked for. When that changes, the wait starts again.
                    since:
                      type: string
                      description: When the wait began.
                      format: date-time
                    timedOut:
                      type: boolean
                      description: It has lasted longer than the limit.
            default:
              observedGeneration: -1
        required:
        - spec
    additionalPrinterColumns:
    - name: Service
      type: string
      jsonPath: ".status.summary.service"
    - name: Type
      type: string
      jsonPath: ".status.summary.type"
    - name: Address
      type: string
      jsonPath: ".status.summary.address"
    - name: Ports
      type: string
      jsonPath: ".status.summary.ports"
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Reason
      type: string
      jsonPath: ".status.conditions[0].reason"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    - name: Message
      type: string
      jsonPath: ".status.conditions[0].message"
      priority: 1
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterserviceoverrides.moorline.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: moorline.dev
  names:
    kind: ClusterServiceOverride
    plural: clusterserviceoverrides
    singular: clusterserviceoverride
    shortNames:
    - csvco
    categories:
    - moorline
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: Pins fields on Services in any namespace.
        properties:
          apiVersion:
            type: string
            description: The version of this schema.
          kind:
            type: string
            description: The kind of this object.
          metadata:
            type: object
          spec:
            type: object
            description: The fields to pin.
            properties:
              mode:
                type: string
                description: Enforce, the default, pins the fields. Default sets only those that the owner leaves unset. Report writes nothing, and counts the Services that Enforce would change.
                enum:
                - Enforce
                - Default
                - Report
              target:
                type: object
                description: The Services to pin fields on. Left empty, it is every Service outside kube-system.
                properties:
                  namespaceSelector:
                    type: object
                    description: Only Services in these namespaces. Left empty, it is every namespace but kube-system.
                    properties:
                      matchLabels:
                        type: object
                        description: Labels that a namespace must have.
                        additionalProperties:
                          type: string
                          maxLength: 63
                          pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                      matchExpressions:
                        type: array
                        description: Requirements on the labels of a namespace.
                        items:
                          type: object
                          description: One requirement.
                          properties:
                            key:
                              type: string
                              description: "The label's key."
                              minLength: 1
                              maxLength: 317
                              pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                            operator:
                              type: string
                              description: What is asked of it.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            values:
                              type: array
                              description: For In and NotIn, at least one. For the others, none.
                              items:
                                type: string
                                maxLength: 63
                                pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              maxItems: 100
                          required:
                          - key
                          - operator
                          x-kubernetes-validations:
                          - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                            message: In and NotIn need values, and Exists and DoesNotExist take none
                        maxItems: 100
                  matchLabels:
                    type: object
                    description: Labels that a Service must have.
                    additionalProperties:
                      type: string
                      maxLength: 63
                      pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                  matchExpressions:
                    type: array
                    description: Requirements on the labels of a Service.
                    items:
                      type: object
                      description: One requirement.
                      properties:
                        key:
                          type: string
                          description: "The label's key."
                          minLength: 1
                          maxLength: 317
                          pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                        operator:
                          type: string
                          description: What is asked of it.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                        values:
                          type: array
                          description: For In and NotIn, at least one. For the others, none.
                          items:
                            type: string
                            maxLength: 63
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          maxItems: 100
                      required:
                      - key
                      - operator
                      x-kubernetes-validations:
                      - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                        message: In and NotIn need values, and Exists and DoesNotExist take none
                    maxItems: 100
                  types:
                    type: array
                    description: Only Services of these types. The type that a ServiceOverride has pinned counts.
                    items:
                      type: string
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      - ExternalName
              failClosed:
                type: boolean
                description: While the pins cannot be applied, refuse a create that matches, and an update that starts to match.
              profiles:
                type: array
                description: ServiceProfiles to lay under the template, lowest first.
                items:
                  type: string
                  minLength: 1
              template:
                type: object
                description: "A layer of the Service: labels, annotations, and any field of a Service's spec."
                properties:
                  metadata:
                    type: object
                    description: Labels and annotations. They merge by key with those of lower layers and other writers.
                    properties:
                      labels:
                        type: object
                        description: Labels to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      annotations:
                        type: object
                        description: Annotations to set.
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                    nullable: true
                  spec:
                    type: object
                    description: "Any field of a Service's spec, also those not listed here."
                    properties:
                      type:
                        type: string
                        description: How the Service is reached.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        - ExternalName
                        - ""
                        - null
                        nullable: true
                      externalTrafficPolicy:
                        type: string
                        description: "Local keeps client addresses; Cluster uses any node."
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      internalTrafficPolicy:
                        type: string
                        description: The same, for clients in the cluster.
                        enum:
                        - Cluster
                        - Local
                        - ""
                        - null
                        nullable: true
                      selector:
                        type: object
                        description: "The pods' labels. It replaces a lower layer's selector whole."
                        additionalProperties:
                          type: string
                          nullable: true
                        nullable: true
                      ports:
                        type: array
                        description: Ports to add, change or delete.
                        items:
                          type: object
                          description: "A port. It matches a lower layer's by name, else by port and protocol, and merges field by field."
                          properties:
                            name:
                              type: string
                              description: "The port's name."
                              nullable: true
                            port:
                              type: integer
                              description: The number that the Service listens on.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            nodePort:
                              type: integer
                              description: The number on each node. Left out, it is allocated once and kept.
                              minimum: 0
                              maximum: 65535
                              nullable: true
                            protocol:
                              type: string
                              description: TCP by default.
                              enum:
                              - TCP
                              - UDP
                              - SCTP
                              - ""
                              - null
                              nullable: true
                            "$patch":
                              type: string
                              description: Removes the port that this entry names.
                              enum:
                              - delete
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  unset:
                    type: array
                    description: "Paths to treat as null, which `kubectl apply` would drop: metadata.annotations[key] must be absent, and spec.loadBalancerSourceRanges or spec.ports[name].nodePort is withdrawn from lower layers."
                    items:
                      type: string
                      minLength: 1
                nullable: true
          status:
            type: object
            description: What the operator last saw.
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes.
                format: int64
              conditions:
                type: array
                description: The first is Ready, or Suspended in its place. The others are present only while true.
                items:
                  type: object
                  description: One condition.
                  properties:
                    type:
                      type: string
                      description: What the condition is about.
                    status:
                      type: string
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                    reason:
                      type: string
                      description: The cause, in one CamelCase word.
                    message:
                      type: string
                      description: The cause, and how to fix it.
                    observedGeneration:
                      type: integer
                      description: The generation that it describes.
                    lastTransitionTime:
                      type: string
                      description: When status last changed.
                      format: date-time
                  required:
                  - type
                  - status
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              targets:
                type: array
                description: The first 100 Services that it pins fields on.
                items:
                  type: object
                  description: One Service.
                  properties:
                    name:
                      type: string
                      description: "The Service's name."
                    uid:
                      type: string
                      description: Its uid.
                    type:
                      type: string
                      description: Its type.
                    clusterIPs:
                      type: array
                      description: Its cluster IPs, requested again if it is deleted.
                      items:
                        type: string
                        minLength: 1
                    addresses:
                      type: array
                      description: "Its load balancer's IPs or host names."
                      items:
                        type: string
                        minLength: 1
                    ports:
                      type: array
                      description: Its ports. Node ports are requested again if it is deleted.
                      items:
                        type: object
                        description: One port.
                        properties:
                          name:
                            type: string
                            description: "The port's name."
                          port:
                            type: integer
                            description: Its number.
                          protocol:
                            type: string
                            description: Its protocol.
                          nodePort:
                            type: integer
                            description: Its node port.
                    healthCheckNodePort:
                      type: integer
                      description: Its health check node port.
                    awaitsPods:
                      type: string
                      description: Set from when the selector is written until it has had a ready pod.
                    namespace:
                      type: string
                      description: "The Service's namespace, in a ClusterServiceOverride."
                    pinned:
                      type: array
                      description: The paths that this override holds.
                      items:
                        type: string
                        minLength: 1
                    record:
                      type: array
                      description: "A copy of what restoring the owner's values takes. The Service holds the original."
                      items:
                        type: object
                        description: One path.
                        properties:
                          path:
                            type: string
                            description: The path.
                          held:
                            type: array
                            description: "Values that are ours and not the owner's, newest first."
                            items:
                              type: string
                              description: As JSON.
                          owner:
                            type: string
                            description: "The owner's value, as JSON."
                          implied:
                            type: boolean
                            description: It is not pinned, but a pinned type or policy forbids or keeps it.
                          resends:
                            type: integer
                            description: At least this many writes carried another value.
                          resentBy:
                            type: string
                            description: The field manager of the last of them.
                    judged:
                      type: string
                      description: A hash of the template and profiles that were last tried on the Service.
                    rejected:
                      type: boolean
                      description: The server refused the pins, so the webhook holds only those already in effect.
                    duringOutage:
                      type: string
                      description: Refuse if its updates and deletion fail while the webhook is down, or else Allow.
              targetCount:
                type: integer
                description: How many Services it pins fields on.
              differingCount:
                type: integer
                description: In mode Report, how many Services Enforce would change.
              differing:
                type: array
                description: The first 50 of them.
                items:
                  type: object
                  description: One Service.
                  properties:
                    namespace:
                      type: string
                      description: Its namespace.
                    name:
                      type: string
                      description: Its name.
                    paths:
                      type: array
                      description: The first fields that differ.
                      items:
                        type: string
                        minLength: 1
              refuseDuringOutage:
                type: array
                description: Targets of these types cannot be updated or deleted while the webhook is down.
                items:
                  type: string
                  minLength: 1
              lastGood:
                type: object
                description: What a new Service gets while the template or a profile is invalid or refused.
                properties:
                  hash:
                    type: string
                    description: A hash of the layers.
                  target:
                    type: string
                    description: The target that they were for.
                  layers:
                    type: string
                    description: The profiles and the template, as JSON.
              summary:
                type: object
                description: "For the columns of `kubectl get`."
                properties:
                  service:
                    type: string
                    description: The service column.
                  type:
                    type: string
                    description: The type column.
                  address:
                    type: string
                    description: The address column.
                  ports:
                    type: string
                    description: The ports column.
                  mode:
                    type: string
                    description: The mode column.
              waits:
                type: array
                description: What the operator waits for. Each wait is limited by its --wait-timeout.
                items:
                  type: object
                  description: One wait.
                  properties:
                    service:
                      type: string
                      description: "The Service's name."
                    reason:
                      type: string
                      description: "What is awaited, as a condition's reason."
                    declaration:
                      type: string
                      description: A hash of what was asked for. When that changes, the wait starts again.
                    since:
                      type: string
                      description: When the wait began.
                      format: date-time
                    timedOut:
                      type: boolean
                      description: It has lasted longer than the limit.
            default:
              observedGeneration: -1
        required:
        - spec
    additionalPrinterColumns:
    - name: Mode
      type: string
      jsonPath: ".status.summary.mode"
    - name: Services
      type: integer
      jsonPath: ".status.targetCount"
    - name: Differing
      type: integer
      jsonPath: ".status.differingCount"
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Reason
      type: string
      jsonPath: ".status.conditions[0].reason"
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
    - name: Message
      type: string
      jsonPath: ".status.conditions[0].message"
      priority: 1
    subresources:
      status: {}
