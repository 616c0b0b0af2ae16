# Recorded from the release by tests.compatibility.record. Never edit it.
commands:
  moorline: {}
  moorline --version:
    default: false
    takesValue: false
    spellings: [--version]
  moorline --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  render:
    required: [-f]
  render --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  render --layer:
    default: null
    repeats: true
    takesValue: true
    spellings: [--layer]
  render --show-origin:
    default: false
    takesValue: false
    spellings: [--show-origin]
  render --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  render --selector:
    default: null
    takesValue: true
    spellings: [--selector, -l]
  render --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  render --output:
    default: yaml
    choices: [yaml, json]
    takesValue: true
    spellings: [--output, -o]
  render --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  diff:
    required: [-f]
  diff --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  diff --layer:
    default: null
    repeats: true
    takesValue: true
    spellings: [--layer]
  diff --base:
    default: null
    repeats: true
    takesValue: true
    spellings: [--base]
  diff --base-layer:
    default: null
    repeats: true
    takesValue: true
    spellings: [--base-layer]
  diff --delete:
    default: false
    takesValue: false
    spellings: [--delete]
  diff --fail-on:
    default: null
    repeats: true
    takesValue: true
    spellings: [--fail-on]
  diff --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  diff --selector:
    default: null
    takesValue: true
    spellings: [--selector, -l]
  diff --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  diff --allow-replace:
    default: false
    takesValue: false
    spellings: [--allow-replace]
  diff --adopt:
    default: false
    takesValue: false
    spellings: [--adopt]
  diff --prune:
    default: false
    takesValue: false
    spellings: [--prune]
  diff --output:
    default: text
    choices: [text, json, markdown]
    takesValue: true
    spellings: [--output, -o]
  diff --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  diff --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  diff --context:
    default: null
    takesValue: true
    spellings: [--context]
  diff --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  apply:
    required: [-f]
  apply --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  apply --layer:
    default: null
    repeats: true
    takesValue: true
    spellings: [--layer]
  apply --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  apply --selector:
    default: null
    takesValue: true
    spellings: [--selector, -l]
  apply --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  apply --dry-run:
    default: none
    choices: [none, client, server]
    takesValue: true
    spellings: [--dry-run]
  apply --allow-replace:
    default: false
    takesValue: false
    spellings: [--allow-replace]
  apply --adopt:
    default: false
    takesValue: false
    spellings: [--adopt]
  apply --prune:
    default: false
    takesValue: false
    spellings: [--prune]
  apply --fail-on:
    default: null
    repeats: true
    takesValue: true
    spellings: [--fail-on]
  apply --wait:
    default: false
    takesValue: false
    spellings: [--wait]
  apply --timeout:
    default: 300.0
    takesValue: true
    spellings: [--timeout]
  apply --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  apply --context:
    default: null
    takesValue: true
    spellings: [--context]
  apply --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  expose:
    required: [argument 1]
  expose argument 1: {default: null}
  expose --name:
    default: null
    takesValue: true
    spellings: [--name]
  expose --type:
    default: LoadBalancer
    takesValue: true
    spellings: [--type]
  expose --port:
    default: null
    repeats: true
    takesValue: true
    spellings: [--port]
  expose --load-balancer-class:
    default: null
    takesValue: true
    spellings: [--load-balancer-class]
  expose --external-traffic-policy:
    default: null
    takesValue: true
    spellings: [--external-traffic-policy]
  expose --internal-traffic-policy:
    default: null
    takesValue: true
    spellings: [--internal-traffic-policy]
  expose --node-port:
    default: null
    repeats: true
    takesValue: true
    spellings: [--node-port]
  expose --source-range:
    default: null
    repeats: true
    takesValue: true
    spellings: [--source-range]
  expose --annotation:
    default: null
    repeats: true
    takesValue: true
    spellings: [--annotation]
  expose --profile:
    default: null
    repeats: true
    takesValue: true
    spellings: [--profile]
  expose --remove:
    default: false
    takesValue: false
    spellings: [--remove]
  expose --yes:
    default: false
    takesValue: false
    spellings: [--yes, -y]
  expose --fail-on:
    default: null
    repeats: true
    takesValue: true
    spellings: [--fail-on]
  expose --wait:
    default: false
    takesValue: false
    spellings: [--wait]
  expose --timeout:
    default: 300.0
    takesValue: true
    spellings: [--timeout]
  expose --dry-run:
    default: none
    choices: [none, client, server]
    takesValue: true
    spellings: [--dry-run]
  expose --output:
    default: null
    choices: [yaml, json]
    takesValue: true
    spellings: [--output, -o]
  expose --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  expose --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  expose --context:
    default: null
    takesValue: true
    spellings: [--context]
  expose --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  post-render: {}
  post-render --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  post-render --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  post-render --allow-missing:
    default: null
    repeats: true
    takesValue: true
    spellings: [--allow-missing]
  post-render --read-namespaces:
    default: false
    takesValue: false
    spellings: [--read-namespaces]
  post-render --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  post-render --context:
    default: null
    takesValue: true
    spellings: [--context]
  post-render --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  post-render --helm-plugin-path:
    default: false
    takesValue: false
    spellings: [--helm-plugin-path]
  post-render --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  list: {}
  list --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  list --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  list --all-namespaces:
    default: false
    takesValue: false
    spellings: [--all-namespaces, -A]
  list --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  list --output:
    default: text
    choices: [text, json, csv]
    takesValue: true
    spellings: [--output, -o]
  list --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  list --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  list --context:
    default: null
    takesValue: true
    spellings: [--context]
  list --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  explain:
    required: [argument 1]
  explain argument 1: {default: null}
  explain --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  explain --output:
    default: text
    choices: [text, json]
    takesValue: true
    spellings: [--output, -o]
  explain --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  explain --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  explain --context:
    default: null
    takesValue: true
    spellings: [--context]
  explain --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  doctor: {}
  doctor argument 1: {default: null}
  doctor --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  doctor --layer:
    default: null
    repeats: true
    takesValue: true
    spellings: [--layer]
  doctor --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  doctor --all-namespaces:
    default: false
    takesValue: false
    spellings: [--all-namespaces, -A]
  doctor --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  doctor --ignore:
    default: null
    repeats: true
    takesValue: true
    spellings: [--ignore]
  doctor --grace-period:
    default: 300.0
    takesValue: true
    spellings: [--grace-period]
  doctor --output:
    default: text
    choices: [text, json]
    takesValue: true
    spellings: [--output, -o]
  doctor --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  doctor --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  doctor --context:
    default: null
    takesValue: true
    spellings: [--context]
  doctor --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  watch: {}
  watch argument 1: {default: null}
  watch --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  watch --all-namespaces:
    default: false
    takesValue: false
    spellings: [--all-namespaces, -A]
  watch --output:
    default: text
    choices: [text, json]
    takesValue: true
    spellings: [--output, -o]
  watch --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  watch --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  watch --context:
    default: null
    takesValue: true
    spellings: [--context]
  watch --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  audit:
    required: [argument 1]
  audit argument 1: {default: null, repeats: true}
  audit --service:
    default: null
    takesValue: true
    spellings: [--service]
  audit --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  audit --since:
    default: null
    takesValue: true
    spellings: [--since]
  audit --output:
    default: text
    choices: [text, json]
    takesValue: true
    spellings: [--output, -o]
  audit --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  audit --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  policy:
    required: [-f]
  policy --filename:
    default: null
    repeats: true
    takesValue: true
    spellings: [--filename, -f]
  policy --kubernetes-version:
    default: null
    takesValue: true
    spellings: [--kubernetes-version]
  policy --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  policy --recursive:
    default: false
    takesValue: false
    spellings: [--recursive, -R]
  policy --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  manifests: {}
  manifests --crds-only:
    default: false
    takesValue: false
    spellings: [--crds-only]
  manifests --no-crds:
    default: false
    takesValue: false
    spellings: [--no-crds]
  manifests --namespace:
    default: moorline-system
    takesValue: true
    spellings: [--namespace, -n]
  manifests --image:
    default: moorline:VERSION
    takesValue: true
    spellings: [--image]
  manifests --watch-namespace:
    default: null
    takesValue: true
    spellings: [--watch-namespace]
  manifests --shard:
    default: null
    takesValue: true
    spellings: [--shard]
  manifests --allow-external-ips:
    default: false
    takesValue: false
    spellings: [--allow-external-ips]
  manifests --manage:
    default: null
    repeats: true
    takesValue: true
    spellings: [--manage]
  manifests --webhook:
    default: true
    takesValue: false
    spellings: [--no-webhook, --webhook]
  manifests --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  operator: {}
  operator --namespace:
    default: null
    takesValue: true
    spellings: [--namespace, -n]
  operator --shard:
    default: null
    takesValue: true
    spellings: [--shard]
  operator --allow-external-ips:
    default: false
    takesValue: false
    spellings: [--allow-external-ips]
  operator --manage:
    default: null
    repeats: true
    takesValue: true
    spellings: [--manage]
  operator --webhook-url:
    default: null
    takesValue: true
    spellings: [--webhook-url]
  operator --webhook-service:
    default: null
    takesValue: true
    spellings: [--webhook-service]
  operator --webhook-port:
    default: null
    minimum: 1
    maximum: 65535
    takesValue: true
    spellings: [--webhook-port]
  operator --webhook-configuration:
    default: null
    takesValue: true
    spellings: [--webhook-configuration]
  operator --webhook-failure-policy:
    default: Auto
    choices: [Auto, Fail, Ignore]
    takesValue: true
    spellings: [--webhook-failure-policy]
  operator --webhook-certificate-lifetime:
    default: 604800.0
    takesValue: true
    spellings: [--webhook-certificate-lifetime]
  operator --shutdown-delay:
    default: 5.0
    takesValue: true
    spellings: [--shutdown-delay]
  operator --bind-address:
    default: null
    takesValue: true
    spellings: [--bind-address]
  operator --http-port:
    default: null
    minimum: 0
    maximum: 65535
    takesValue: true
    spellings: [--http-port]
  operator --log-format:
    default: text
    choices: [text, json]
    takesValue: true
    spellings: [--log-format]
  operator --lease-namespace:
    default: null
    takesValue: true
    spellings: [--lease-namespace]
  operator --lease-duration:
    default: 15.0
    takesValue: true
    spellings: [--lease-duration]
  operator --resync:
    default: 600.0
    takesValue: true
    spellings: [--resync]
  operator --wait-timeout:
    default: 300.0
    takesValue: true
    spellings: [--wait-timeout]
  operator --watch-timeout:
    default: 30.0
    takesValue: true
    spellings: [--watch-timeout]
  operator --kubeconfig:
    default: null
    takesValue: true
    spellings: [--kubeconfig]
  operator --context:
    default: null
    takesValue: true
    spellings: [--context]
  operator --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  sandbox: {}
  sandbox --kubernetes-version:
    default: '1.34'
    takesValue: true
    spellings: [--kubernetes-version]
  sandbox --dual-stack:
    default: false
    takesValue: false
    spellings: [--dual-stack]
  sandbox --mutating-policies:
    default: false
    takesValue: false
    spellings: [--mutating-policies]
  sandbox --simulate:
    default: false
    takesValue: false
    spellings: [--simulate]
  sandbox --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  probe: {}
  probe --filename:
    default: null
    takesValue: true
    spellings: [--filename, -f]
  probe --init:
    default: null
    takesValue: true
    spellings: [--init]
  probe --overrides:
    default: false
    takesValue: false
    spellings: [--overrides]
  probe --kubernetes-version:
    default: '1.34'
    takesValue: true
    spellings: [--kubernetes-version]
  probe --output:
    default: text
    choices: [text, json, markdown, junit]
    takesValue: true
    spellings: [--output, -o]
  probe --color:
    default: auto
    choices: [auto, always, never]
    takesValue: true
    spellings: [--color]
  probe --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
  demo: {}
  demo --kubernetes-version:
    default: '1.34'
    takesValue: true
    spellings: [--kubernetes-version]
  demo --help:
    default: null
    takesValue: false
    spellings: [--help, -h]
packaging:
  program moorline: {}
  program kubectl-moorline: {}
  program moorline-post-render: {}
  extra sandbox: {}
library:
  moorline.Change: {isClass: true}
  moorline.Desired: {isClass: true}
  moorline.InvalidInput:
    isClass: true
    bases: [moorline.MoorlineError, Exception]
  moorline.Layer:
    awaited: false
    required: [body]
  moorline.MoorlineError:
    isClass: true
    bases: [Exception]
  moorline.NotAsDeclared:
    isClass: true
    bases: [moorline.MoorlineError, Exception]
  moorline.Plan: {isClass: true}
  moorline.Refused:
    isClass: true
    bases: [moorline.MoorlineError, Exception]
  moorline.Request: {isClass: true}
  moorline.Result: {isClass: true}
  moorline.__version__: {isClass: false}
  moorline.compose: {awaited: false}
  moorline.connect: {awaited: false}
  moorline.ensure:
    awaited: false
    required: [desired]
  moorline.ensure_async:
    awaited: true
    required: [desired]
  moorline.plan:
    awaited: false
    required: [desired, live]
  moorline.sandbox.Sandbox: {awaited: false}
  moorline.sandbox.SandboxError:
    isClass: true
    bases: [moorline.MoorlineError, Exception]
  moorline.sandbox.SandboxRequestError:
    isClass: true
    bases: [moorline.MoorlineError, moorline.sandbox.SandboxError, Exception]
  moorline.probe.ProbeError:
    isClass: true
    bases: [moorline.MoorlineError, Exception]
  moorline.probe.ProbeReport: {isClass: true}
  moorline.probe.run:
    awaited: false
    required: [file]
  moorline.compose(*): {position: 0}
  moorline.compose(server_judges): {byName: true, default: 'False'}
  moorline.connect(kubeconfig): {position: 0, byName: true, default: None}
  moorline.connect(context): {position: 1, byName: true, default: None}
  moorline.ensure(desired): {position: 0, byName: true}
  moorline.ensure(namespace): {byName: true, default: None}
  moorline.ensure(kubeconfig): {byName: true, default: None}
  moorline.ensure(context): {byName: true, default: None}
  moorline.ensure(allow_replace): {byName: true, default: 'False'}
  moorline.ensure(adopt): {byName: true, default: 'False'}
  moorline.ensure(cede): {byName: true, default: ()}
  moorline.ensure(dry_run): {byName: true, default: 'False'}
  moorline.ensure_async(desired): {position: 0, byName: true}
  moorline.ensure_async(namespace): {byName: true, default: None}
  moorline.ensure_async(client): {byName: true, default: None}
  moorline.ensure_async(kubeconfig): {byName: true, default: None}
  moorline.ensure_async(context): {byName: true, default: None}
  moorline.ensure_async(allow_replace): {byName: true, default: 'False'}
  moorline.ensure_async(adopt): {byName: true, default: 'False'}
  moorline.ensure_async(cede): {byName: true, default: ()}
  moorline.ensure_async(dry_run): {byName: true, default: 'False'}
  moorline.plan(desired): {position: 0, byName: true}
  moorline.plan(live): {position: 1, byName: true}
  moorline.plan(allow_replace): {byName: true, default: 'False'}
  moorline.plan(adopt): {byName: true, default: 'False'}
  moorline.plan(cede): {byName: true, default: ()}
  moorline.probe.run(file): {position: 0, byName: true}
  moorline.probe.run(kubernetes_version): {byName: true, default: '''1.34'''}
  moorline.probe.run(overrides): {byName: true, default: 'False'}
  moorline.probe.run(progress): {byName: true, default: None}
  moorline.Layer(body): {position: 0, byName: true}
  moorline.Layer(name): {position: 1, byName: true, default: '''manifest'''}
  moorline.Layer(protect): {position: 2, byName: true, default: ()}
  moorline.Layer(source): {position: 3, byName: true, default: ''''''}
  moorline.sandbox.Sandbox(kubernetes_version): {position: 0, byName: true, default: '''1.34'''}
  moorline.sandbox.Sandbox(dual_stack): {byName: true, default: 'False'}
  moorline.sandbox.Sandbox(controllers): {byName: true, default: 'True'}
  moorline.sandbox.Sandbox(mutating_policies): {byName: true, default: 'False'}
  moorline.sandbox.Sandbox(simulate): {byName: true, default: 'False'}
  moorline.sandbox.Sandbox(progress): {byName: true, default: None}
  Sandbox.start: {awaited: false}
  Sandbox.stop: {awaited: false}
  Sandbox.request:
    awaited: false
    required: [method, path]
  Sandbox.request(method): {position: 1, byName: true}
  Sandbox.request(path): {position: 2, byName: true}
  Sandbox.request(body): {position: 3, byName: true, default: None}
  Sandbox.request(content_type): {byName: true, default: None}
  Sandbox.kubeconfig_for:
    awaited: false
    required: [namespace, service_account]
  Sandbox.kubeconfig_for(namespace): {position: 1, byName: true}
  Sandbox.kubeconfig_for(service_account): {position: 2, byName: true}
  Sandbox.mark: {awaited: false}
  Sandbox.requests: {awaited: false}
  Sandbox.requests(since): {position: 1, byName: true, default: '0'}
  Sandbox.writes: {awaited: false}
  Sandbox.writes(since): {position: 1, byName: true, default: '0'}
  Sandbox.writes(user_agent): {byName: true, default: '''moorline'''}
  Sandbox.restart_api_server: {awaited: false}
  Plan.to_json: {awaited: false}
  moorline.sandbox.binaries.tool:
    awaited: false
    required: [name]
  moorline.sandbox.binaries.tool(name): {position: 0, byName: true}
fixtures:
  moorline_sandbox: {scope: session}
  moorline_namespace: {scope: function}
crds:
  managedservices.moorline.dev:
    kind: ManagedService
    plural: managedservices
    singular: managedservice
    shortNames: [msvc]
    categories: [moorline]
    scope: Namespaced
    served: [v1alpha1]
  ManagedService v1alpha1 table:
    columns: [Service, Type, Address, Ports, Ready, Reason, Age, Message]
    hasStatus: true
  ManagedService v1alpha1 $:
    type: object
    required: [spec]
  ManagedService v1alpha1 $.apiVersion: {type: string}
  ManagedService v1alpha1 $.kind: {type: string}
  ManagedService v1alpha1 $.metadata: {type: object}
  ManagedService v1alpha1 $.spec: {type: object}
  ManagedService v1alpha1 $.spec.serviceName: {type: string, maxLength: 63, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$'}
  ManagedService v1alpha1 $.spec.retireAfter: {type: string, maxLength: 32, pattern: '^(([0-9]{1,5}(\.[0-9]+)?)(ms|s|m|h))+$'}
  ManagedService v1alpha1 $.spec.follow: {type: object, minProperties: 1, maxProperties: 1}
  ManagedService v1alpha1 $.spec.follow.name: {type: string, minLength: 1, maxLength: 253}
  ManagedService v1alpha1 $.spec.follow.matchLabels: {type: object, minProperties: 1}
  ManagedService v1alpha1 $.spec.follow.matchLabels.*: {type: string}
  ManagedService v1alpha1 $.spec.followPorts: {type: array}
  ManagedService v1alpha1 $.spec.followPorts[]: {type: string, minLength: 1}
  ManagedService v1alpha1 $.spec.profiles: {type: array}
  ManagedService v1alpha1 $.spec.profiles[]: {type: string, minLength: 1}
  ManagedService v1alpha1 $.spec.template: {type: object, nullable: true}
  ManagedService v1alpha1 $.spec.template.metadata: {type: object, nullable: true}
  ManagedService v1alpha1 $.spec.template.metadata.labels: {type: object, nullable: true}
  ManagedService v1alpha1 $.spec.template.metadata.labels.*: {type: string, nullable: true}
  ManagedService v1alpha1 $.spec.template.metadata.annotations: {type: object, nullable: true}
  ManagedService v1alpha1 $.spec.template.metadata.annotations.*: {type: string, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}
  ManagedService v1alpha1 $.spec.template.spec.type:
    type: string
    enum: [ClusterIP, NodePort, LoadBalancer, ExternalName, '', null]
    nullable: true
  ManagedService v1alpha1 $.spec.template.spec.externalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ManagedService v1alpha1 $.spec.template.spec.internalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ManagedService v1alpha1 $.spec.template.spec.selector: {type: object, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec.selector.*: {type: string, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec.ports: {type: array, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec.ports[]: {type: object, x-kubernetes-preserve-unknown-fields: true}
  ManagedService v1alpha1 $.spec.template.spec.ports[].name: {type: string, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec.ports[].port: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec.ports[].nodePort: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ManagedService v1alpha1 $.spec.template.spec.ports[].protocol:
    type: string
    enum: [TCP, UDP, SCTP, '', null]
    nullable: true
  ManagedService v1alpha1 $.spec.template.spec.ports[].$patch:
    type: string
    enum: [delete]
  ManagedService v1alpha1 $.spec.template.unset: {type: array}
  ManagedService v1alpha1 $.spec.template.unset[]: {type: string, minLength: 1}
  ManagedService v1alpha1 $.spec.perPod:
    type: object
    required: [statefulSet]
  ManagedService v1alpha1 $.spec.perPod.statefulSet: {type: string, minLength: 1, maxLength: 253}
  ManagedService v1alpha1 $.spec.cede: {type: array}
  ManagedService v1alpha1 $.spec.cede[]: {type: string, minLength: 1}
  ManagedService v1alpha1 $.spec.replace:
    type: string
    enum: [Never, IfRequired]
  ManagedService v1alpha1 $.spec.adopt: {type: boolean}
  ManagedService v1alpha1 $.spec.deletionPolicy:
    type: string
    enum: [Delete, Orphan]
  ManagedService v1alpha1 $.spec.suspend: {type: boolean}
  ManagedService v1alpha1 $.status:
    type: object
    default: {observedGeneration: -1}
  ManagedService v1alpha1 $.status.observedGeneration: {type: integer, format: int64}
  ManagedService v1alpha1 $.status.conditions:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
  ManagedService v1alpha1 $.status.conditions[]:
    type: object
    required: [type, status]
  ManagedService v1alpha1 $.status.conditions[].type: {type: string}
  ManagedService v1alpha1 $.status.conditions[].status:
    type: string
    enum: ['True', 'False', Unknown]
  ManagedService v1alpha1 $.status.conditions[].reason: {type: string}
  ManagedService v1alpha1 $.status.conditions[].message: {type: string}
  ManagedService v1alpha1 $.status.conditions[].observedGeneration: {type: integer}
  ManagedService v1alpha1 $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
  ManagedService v1alpha1 $.status.services: {type: array}
  ManagedService v1alpha1 $.status.services[]: {type: object}
  ManagedService v1alpha1 $.status.services[].name: {type: string}
  ManagedService v1alpha1 $.status.services[].uid: {type: string}
  ManagedService v1alpha1 $.status.services[].type: {type: string}
  ManagedService v1alpha1 $.status.services[].clusterIPs: {type: array}
  ManagedService v1alpha1 $.status.services[].clusterIPs[]: {type: string, minLength: 1}
  ManagedService v1alpha1 $.status.services[].addresses: {type: array}
  ManagedService v1alpha1 $.status.services[].addresses[]: {type: string, minLength: 1}
  ManagedService v1alpha1 $.status.services[].ports: {type: array}
  ManagedService v1alpha1 $.status.services[].ports[]: {type: object}
  ManagedService v1alpha1 $.status.services[].ports[].name: {type: string}
  ManagedService v1alpha1 $.status.services[].ports[].port: {type: integer}
  ManagedService v1alpha1 $.status.services[].ports[].protocol: {type: string}
  ManagedService v1alpha1 $.status.services[].ports[].nodePort: {type: integer}
  ManagedService v1alpha1 $.status.services[].healthCheckNodePort: {type: integer}
  ManagedService v1alpha1 $.status.services[].awaitsPods: {type: string}
  ManagedService v1alpha1 $.status.services[].adopted: {type: boolean}
  ManagedService v1alpha1 $.status.services[].mirrors: {type: string}
  ManagedService v1alpha1 $.status.services[].failedReplacement: {type: string}
  ManagedService v1alpha1 $.status.services[].follows: {type: string}
  ManagedService v1alpha1 $.status.services[].followsLabels: {type: string}
  ManagedService v1alpha1 $.status.services[].orphaned: {type: boolean}
  ManagedService v1alpha1 $.status.services[].retiring: {type: object}
  ManagedService v1alpha1 $.status.services[].retiring.successor: {type: string}
  ManagedService v1alpha1 $.status.services[].retiring.since: {type: string, format: date-time}
  ManagedService v1alpha1 $.status.services[].retiring.until: {type: string, format: date-time}
  ManagedService v1alpha1 $.status.summary: {type: object}
  ManagedService v1alpha1 $.status.summary.service: {type: string}
  ManagedService v1alpha1 $.status.summary.type: {type: string}
  ManagedService v1alpha1 $.status.summary.address: {type: string}
  ManagedService v1alpha1 $.status.summary.ports: {type: string}
  ManagedService v1alpha1 $.status.summary.mode: {type: string}
  ManagedService v1alpha1 $.status.waits: {type: array}
  ManagedService v1alpha1 $.status.waits[]: {type: object}
  ManagedService v1alpha1 $.status.waits[].service: {type: string}
  ManagedService v1alpha1 $.status.waits[].reason: {type: string}
  ManagedService v1alpha1 $.status.waits[].declaration: {type: string}
  ManagedService v1alpha1 $.status.waits[].since: {type: string, format: date-time}
  ManagedService v1alpha1 $.status.waits[].timedOut: {type: boolean}
  serviceprofiles.moorline.dev:
    kind: ServiceProfile
    plural: serviceprofiles
    singular: serviceprofile
    shortNames: [svcprofile]
    categories: [moorline]
    scope: Cluster
    served: [v1alpha1]
  ServiceProfile v1alpha1 table:
    columns: [Type, Age]
    hasStatus: false
  ServiceProfile v1alpha1 $:
    type: object
    required: [spec]
  ServiceProfile v1alpha1 $.apiVersion: {type: string}
  ServiceProfile v1alpha1 $.kind: {type: string}
  ServiceProfile v1alpha1 $.metadata: {type: object}
  ServiceProfile v1alpha1 $.spec: {type: object}
  ServiceProfile v1alpha1 $.spec.template: {type: object, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.metadata: {type: object, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.metadata.labels: {type: object, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.metadata.labels.*: {type: string, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.metadata.annotations: {type: object, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.metadata.annotations.*: {type: string, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}
  ServiceProfile v1alpha1 $.spec.template.spec.type:
    type: string
    enum: [ClusterIP, NodePort, LoadBalancer, ExternalName, '', null]
    nullable: true
  ServiceProfile v1alpha1 $.spec.template.spec.externalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ServiceProfile v1alpha1 $.spec.template.spec.internalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ServiceProfile v1alpha1 $.spec.template.spec.selector: {type: object, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec.selector.*: {type: string, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec.ports: {type: array, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec.ports[]: {type: object, x-kubernetes-preserve-unknown-fields: true}
  ServiceProfile v1alpha1 $.spec.template.spec.ports[].name: {type: string, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec.ports[].port: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec.ports[].nodePort: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ServiceProfile v1alpha1 $.spec.template.spec.ports[].protocol:
    type: string
    enum: [TCP, UDP, SCTP, '', null]
    nullable: true
  ServiceProfile v1alpha1 $.spec.template.spec.ports[].$patch:
    type: string
    enum: [delete]
  ServiceProfile v1alpha1 $.spec.template.unset: {type: array}
  ServiceProfile v1alpha1 $.spec.template.unset[]: {type: string, minLength: 1}
  ServiceProfile v1alpha1 $.spec.protect: {type: array}
  ServiceProfile v1alpha1 $.spec.protect[]: {type: string, minLength: 1}
  serviceoverrides.moorline.dev:
    kind: ServiceOverride
    plural: serviceoverrides
    singular: serviceoverride
    shortNames: [svco]
    categories: [moorline]
    scope: Namespaced
    served: [v1alpha1]
  ServiceOverride v1alpha1 table:
    columns: [Service, Type, Address, Ports, Ready, Reason, Age, Message]
    hasStatus: true
  ServiceOverride v1alpha1 $:
    type: object
    required: [spec]
  ServiceOverride v1alpha1 $.apiVersion: {type: string}
  ServiceOverride v1alpha1 $.kind: {type: string}
  ServiceOverride v1alpha1 $.metadata: {type: object}
  ServiceOverride v1alpha1 $.spec:
    type: object
    required: [target]
  ServiceOverride v1alpha1 $.spec.mode:
    type: string
    enum: [Enforce, Default, Report]
  ServiceOverride v1alpha1 $.spec.target:
    type: object
    minProperties: 1
    rules: [has(self.name) != (has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0 || has(self.types) && size(self.types) > 0)]
  ServiceOverride v1alpha1 $.spec.target.name: {type: string, minLength: 1, maxLength: 253}
  ServiceOverride v1alpha1 $.spec.target.matchLabels: {type: object}
  ServiceOverride v1alpha1 $.spec.target.matchLabels.*: {type: string}
  ServiceOverride v1alpha1 $.spec.target.matchExpressions: {type: array, maxItems: 100}
  ServiceOverride v1alpha1 $.spec.target.matchExpressions[]:
    type: object
    required: [key, operator]
    rules: ['(self.operator in [''In'', ''NotIn'']) == (has(self.values) && size(self.values) > 0)']
  ServiceOverride v1alpha1 $.spec.target.matchExpressions[].key: {type: string, minLength: 1, maxLength: 317, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'}
  ServiceOverride v1alpha1 $.spec.target.matchExpressions[].operator:
    type: string
    enum: [In, NotIn, Exists, DoesNotExist]
  ServiceOverride v1alpha1 $.spec.target.matchExpressions[].values: {type: array, maxItems: 100}
  ServiceOverride v1alpha1 $.spec.target.matchExpressions[].values[]: {type: string, maxLength: 63, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'}
  ServiceOverride v1alpha1 $.spec.target.types: {type: array}
  ServiceOverride v1alpha1 $.spec.target.types[]:
    type: string
    enum: [ClusterIP, NodePort, LoadBalancer, ExternalName]
  ServiceOverride v1alpha1 $.spec.profiles: {type: array}
  ServiceOverride v1alpha1 $.spec.profiles[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.spec.template: {type: object, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.metadata: {type: object, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.metadata.labels: {type: object, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.metadata.labels.*: {type: string, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.metadata.annotations: {type: object, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.metadata.annotations.*: {type: string, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}
  ServiceOverride v1alpha1 $.spec.template.spec.type:
    type: string
    enum: [ClusterIP, NodePort, LoadBalancer, ExternalName, '', null]
    nullable: true
  ServiceOverride v1alpha1 $.spec.template.spec.externalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ServiceOverride v1alpha1 $.spec.template.spec.internalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ServiceOverride v1alpha1 $.spec.template.spec.selector: {type: object, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec.selector.*: {type: string, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec.ports: {type: array, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec.ports[]: {type: object, x-kubernetes-preserve-unknown-fields: true}
  ServiceOverride v1alpha1 $.spec.template.spec.ports[].name: {type: string, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec.ports[].port: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec.ports[].nodePort: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ServiceOverride v1alpha1 $.spec.template.spec.ports[].protocol:
    type: string
    enum: [TCP, UDP, SCTP, '', null]
    nullable: true
  ServiceOverride v1alpha1 $.spec.template.spec.ports[].$patch:
    type: string
    enum: [delete]
  ServiceOverride v1alpha1 $.spec.template.unset: {type: array}
  ServiceOverride v1alpha1 $.spec.template.unset[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.status:
    type: object
    default: {observedGeneration: -1}
  ServiceOverride v1alpha1 $.status.observedGeneration: {type: integer, format: int64}
  ServiceOverride v1alpha1 $.status.conditions:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
  ServiceOverride v1alpha1 $.status.conditions[]:
    type: object
    required: [type, status]
  ServiceOverride v1alpha1 $.status.conditions[].type: {type: string}
  ServiceOverride v1alpha1 $.status.conditions[].status:
    type: string
    enum: ['True', 'False', Unknown]
  ServiceOverride v1alpha1 $.status.conditions[].reason: {type: string}
  ServiceOverride v1alpha1 $.status.conditions[].message: {type: string}
  ServiceOverride v1alpha1 $.status.conditions[].observedGeneration: {type: integer}
  ServiceOverride v1alpha1 $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
  ServiceOverride v1alpha1 $.status.targets: {type: array}
  ServiceOverride v1alpha1 $.status.targets[]: {type: object}
  ServiceOverride v1alpha1 $.status.targets[].name: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].uid: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].type: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].clusterIPs: {type: array}
  ServiceOverride v1alpha1 $.status.targets[].clusterIPs[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.status.targets[].addresses: {type: array}
  ServiceOverride v1alpha1 $.status.targets[].addresses[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.status.targets[].ports: {type: array}
  ServiceOverride v1alpha1 $.status.targets[].ports[]: {type: object}
  ServiceOverride v1alpha1 $.status.targets[].ports[].name: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].ports[].port: {type: integer}
  ServiceOverride v1alpha1 $.status.targets[].ports[].protocol: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].ports[].nodePort: {type: integer}
  ServiceOverride v1alpha1 $.status.targets[].healthCheckNodePort: {type: integer}
  ServiceOverride v1alpha1 $.status.targets[].awaitsPods: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].namespace: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].pinned: {type: array}
  ServiceOverride v1alpha1 $.status.targets[].pinned[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.status.targets[].record: {type: array}
  ServiceOverride v1alpha1 $.status.targets[].record[]: {type: object}
  ServiceOverride v1alpha1 $.status.targets[].record[].path: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].record[].held: {type: array}
  ServiceOverride v1alpha1 $.status.targets[].record[].held[]: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].record[].owner: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].record[].implied: {type: boolean}
  ServiceOverride v1alpha1 $.status.targets[].record[].resends: {type: integer}
  ServiceOverride v1alpha1 $.status.targets[].record[].resentBy: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].judged: {type: string}
  ServiceOverride v1alpha1 $.status.targets[].rejected: {type: boolean}
  ServiceOverride v1alpha1 $.status.targets[].duringOutage: {type: string}
  ServiceOverride v1alpha1 $.status.targetCount: {type: integer}
  ServiceOverride v1alpha1 $.status.differingCount: {type: integer}
  ServiceOverride v1alpha1 $.status.differing: {type: array}
  ServiceOverride v1alpha1 $.status.differing[]: {type: object}
  ServiceOverride v1alpha1 $.status.differing[].namespace: {type: string}
  ServiceOverride v1alpha1 $.status.differing[].name: {type: string}
  ServiceOverride v1alpha1 $.status.differing[].paths: {type: array}
  ServiceOverride v1alpha1 $.status.differing[].paths[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.status.refuseDuringOutage: {type: array}
  ServiceOverride v1alpha1 $.status.refuseDuringOutage[]: {type: string, minLength: 1}
  ServiceOverride v1alpha1 $.status.lastGood: {type: object}
  ServiceOverride v1alpha1 $.status.lastGood.hash: {type: string}
  ServiceOverride v1alpha1 $.status.lastGood.target: {type: string}
  ServiceOverride v1alpha1 $.status.lastGood.layers: {type: string}
  ServiceOverride v1alpha1 $.status.summary: {type: object}
  ServiceOverride v1alpha1 $.status.summary.service: {type: string}
  ServiceOverride v1alpha1 $.status.summary.type: {type: string}
  ServiceOverride v1alpha1 $.status.summary.address: {type: string}
  ServiceOverride v1alpha1 $.status.summary.ports: {type: string}
  ServiceOverride v1alpha1 $.status.summary.mode: {type: string}
  ServiceOverride v1alpha1 $.status.waits: {type: array}
  ServiceOverride v1alpha1 $.status.waits[]: {type: object}
  ServiceOverride v1alpha1 $.status.waits[].service: {type: string}
  ServiceOverride v1alpha1 $.status.waits[].reason: {type: string}
  ServiceOverride v1alpha1 $.status.waits[].declaration: {type: string}
  ServiceOverride v1alpha1 $.status.waits[].since: {type: string, format: date-time}
  ServiceOverride v1alpha1 $.status.waits[].timedOut: {type: boolean}
  clusterserviceoverrides.moorline.dev:
    kind: ClusterServiceOverride
    plural: clusterserviceoverrides
    singular: clusterserviceoverride
    shortNames: [csvco]
    categories: [moorline]
    scope: Cluster
    served: [v1alpha1]
  ClusterServiceOverride v1alpha1 table:
    columns: [Mode, Services, Differing, Ready, Reason, Age, Message]
    hasStatus: true
  ClusterServiceOverride v1alpha1 $:
    type: object
    required: [spec]
  ClusterServiceOverride v1alpha1 $.apiVersion: {type: string}
  ClusterServiceOverride v1alpha1 $.kind: {type: string}
  ClusterServiceOverride v1alpha1 $.metadata: {type: object}
  ClusterServiceOverride v1alpha1 $.spec: {type: object}
  ClusterServiceOverride v1alpha1 $.spec.mode:
    type: string
    enum: [Enforce, Default, Report]
  ClusterServiceOverride v1alpha1 $.spec.target: {type: object}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector: {type: object}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchLabels: {type: object}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchLabels.*: {type: string, maxLength: 63, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchExpressions: {type: array, maxItems: 100}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchExpressions[]:
    type: object
    required: [key, operator]
    rules: ['(self.operator in [''In'', ''NotIn'']) == (has(self.values) && size(self.values) > 0)']
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchExpressions[].key: {type: string, minLength: 1, maxLength: 317, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchExpressions[].operator:
    type: string
    enum: [In, NotIn, Exists, DoesNotExist]
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchExpressions[].values: {type: array, maxItems: 100}
  ClusterServiceOverride v1alpha1 $.spec.target.namespaceSelector.matchExpressions[].values[]: {type: string, maxLength: 63, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'}
  ClusterServiceOverride v1alpha1 $.spec.target.matchLabels: {type: object}
  ClusterServiceOverride v1alpha1 $.spec.target.matchLabels.*: {type: string, maxLength: 63, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'}
  ClusterServiceOverride v1alpha1 $.spec.target.matchExpressions: {type: array, maxItems: 100}
  ClusterServiceOverride v1alpha1 $.spec.target.matchExpressions[]:
    type: object
    required: [key, operator]
    rules: ['(self.operator in [''In'', ''NotIn'']) == (has(self.values) && size(self.values) > 0)']
  ClusterServiceOverride v1alpha1 $.spec.target.matchExpressions[].key: {type: string, minLength: 1, maxLength: 317, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'}
  ClusterServiceOverride v1alpha1 $.spec.target.matchExpressions[].operator:
    type: string
    enum: [In, NotIn, Exists, DoesNotExist]
  ClusterServiceOverride v1alpha1 $.spec.target.matchExpressions[].values: {type: array, maxItems: 100}
  ClusterServiceOverride v1alpha1 $.spec.target.matchExpressions[].values[]: {type: string, maxLength: 63, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'}
  ClusterServiceOverride v1alpha1 $.spec.target.types: {type: array}
  ClusterServiceOverride v1alpha1 $.spec.target.types[]:
    type: string
    enum: [ClusterIP, NodePort, LoadBalancer, ExternalName]
  ClusterServiceOverride v1alpha1 $.spec.failClosed: {type: boolean}
  ClusterServiceOverride v1alpha1 $.spec.profiles: {type: array}
  ClusterServiceOverride v1alpha1 $.spec.profiles[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.spec.template: {type: object, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.metadata: {type: object, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.metadata.labels: {type: object, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.metadata.labels.*: {type: string, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.metadata.annotations: {type: object, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.metadata.annotations.*: {type: string, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.type:
    type: string
    enum: [ClusterIP, NodePort, LoadBalancer, ExternalName, '', null]
    nullable: true
  ClusterServiceOverride v1alpha1 $.spec.template.spec.externalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ClusterServiceOverride v1alpha1 $.spec.template.spec.internalTrafficPolicy:
    type: string
    enum: [Cluster, Local, '', null]
    nullable: true
  ClusterServiceOverride v1alpha1 $.spec.template.spec.selector: {type: object, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.selector.*: {type: string, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports: {type: array, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports[]: {type: object, x-kubernetes-preserve-unknown-fields: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports[].name: {type: string, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports[].port: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports[].nodePort: {type: integer, minimum: 0, maximum: 65535, nullable: true}
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports[].protocol:
    type: string
    enum: [TCP, UDP, SCTP, '', null]
    nullable: true
  ClusterServiceOverride v1alpha1 $.spec.template.spec.ports[].$patch:
    type: string
    enum: [delete]
  ClusterServiceOverride v1alpha1 $.spec.template.unset: {type: array}
  ClusterServiceOverride v1alpha1 $.spec.template.unset[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.status:
    type: object
    default: {observedGeneration: -1}
  ClusterServiceOverride v1alpha1 $.status.observedGeneration: {type: integer, format: int64}
  ClusterServiceOverride v1alpha1 $.status.conditions:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
  ClusterServiceOverride v1alpha1 $.status.conditions[]:
    type: object
    required: [type, status]
  ClusterServiceOverride v1alpha1 $.status.conditions[].type: {type: string}
  ClusterServiceOverride v1alpha1 $.status.conditions[].status:
    type: string
    enum: ['True', 'False', Unknown]
  ClusterServiceOverride v1alpha1 $.status.conditions[].reason: {type: string}
  ClusterServiceOverride v1alpha1 $.status.conditions[].message: {type: string}
  ClusterServiceOverride v1alpha1 $.status.conditions[].observedGeneration: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.conditions[].lastTransitionTime: {type: string, format: date-time}
  ClusterServiceOverride v1alpha1 $.status.targets: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[]: {type: object}
  ClusterServiceOverride v1alpha1 $.status.targets[].name: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].uid: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].type: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].clusterIPs: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[].clusterIPs[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.status.targets[].addresses: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[].addresses[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.status.targets[].ports: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[].ports[]: {type: object}
  ClusterServiceOverride v1alpha1 $.status.targets[].ports[].name: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].ports[].port: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.targets[].ports[].protocol: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].ports[].nodePort: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.targets[].healthCheckNodePort: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.targets[].awaitsPods: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].namespace: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].pinned: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[].pinned[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.status.targets[].record: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[]: {type: object}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].path: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].held: {type: array}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].held[]: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].owner: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].implied: {type: boolean}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].resends: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.targets[].record[].resentBy: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].judged: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targets[].rejected: {type: boolean}
  ClusterServiceOverride v1alpha1 $.status.targets[].duringOutage: {type: string}
  ClusterServiceOverride v1alpha1 $.status.targetCount: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.differingCount: {type: integer}
  ClusterServiceOverride v1alpha1 $.status.differing: {type: array}
  ClusterServiceOverride v1alpha1 $.status.differing[]: {type: object}
  ClusterServiceOverride v1alpha1 $.status.differing[].namespace: {type: string}
  ClusterServiceOverride v1alpha1 $.status.differing[].name: {type: string}
  ClusterServiceOverride v1alpha1 $.status.differing[].paths: {type: array}
  ClusterServiceOverride v1alpha1 $.status.differing[].paths[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.status.refuseDuringOutage: {type: array}
  ClusterServiceOverride v1alpha1 $.status.refuseDuringOutage[]: {type: string, minLength: 1}
  ClusterServiceOverride v1alpha1 $.status.lastGood: {type: object}
  ClusterServiceOverride v1alpha1 $.status.lastGood.hash: {type: string}
  ClusterServiceOverride v1alpha1 $.status.lastGood.target: {type: string}
  ClusterServiceOverride v1alpha1 $.status.lastGood.layers: {type: string}
  ClusterServiceOverride v1alpha1 $.status.summary: {type: object}
  ClusterServiceOverride v1alpha1 $.status.summary.service: {type: string}
  ClusterServiceOverride v1alpha1 $.status.summary.type: {type: string}
  ClusterServiceOverride v1alpha1 $.status.summary.address: {type: string}
  ClusterServiceOverride v1alpha1 $.status.summary.ports: {type: string}
  ClusterServiceOverride v1alpha1 $.status.summary.mode: {type: string}
  ClusterServiceOverride v1alpha1 $.status.waits: {type: array}
  ClusterServiceOverride v1alpha1 $.status.waits[]: {type: object}
  ClusterServiceOverride v1alpha1 $.status.waits[].service: {type: string}
  ClusterServiceOverride v1alpha1 $.status.waits[].reason: {type: string}
  ClusterServiceOverride v1alpha1 $.status.waits[].declaration: {type: string}
  ClusterServiceOverride v1alpha1 $.status.waits[].since: {type: string, format: date-time}
  ClusterServiceOverride v1alpha1 $.status.waits[].timedOut: {type: boolean}
chart:
  $: {type: object, closed: true}
  $.global: {type: object}
  $.image: {type: object, closed: true}
  $.image.repository: {type: string, minLength: 1, default: moorline}
  $.image.tag: {type: string, default: ''}
  $.image.pullPolicy:
    enum: [Always, IfNotPresent, Never]
    default: IfNotPresent
  $.imagePullSecrets:
    type: array
    default: []
  $.replicas: {type: integer, minimum: 0, default: 2}
  $.watchNamespace: {type: string, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$', default: ''}
  $.shard: {type: string, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$', default: ''}
  $.allowExternalIPs: {type: boolean, default: false}
  $.manage:
    type: array
    uniqueItems: true
    default: []
  $.manage[]: {type: string}
  $.waitTimeout: {type: string, pattern: '^([0-9]+(s|m|h))*$', default: ''}
  $.logFormat:
    enum: [text, json]
    default: json
  $.extraArgs:
    type: array
    default: []
  $.extraArgs[]: {type: string}
  $.webhook: {type: object, closed: true}
  $.webhook.enabled: {type: boolean, default: true}
  $.webhook.failurePolicy:
    enum: [Auto, Fail, Ignore]
    default: Auto
  $.resources: {type: object}
  $.podAnnotations:
    type: object
    default: {}
  $.nodeSelector:
    type: object
    default: {}
  $.tolerations:
    type: array
    default: []
  $.affinity:
    type: object
    default: {}
  $.priorityClassName: {type: string, default: ''}
  $.podMonitor: {type: object, closed: true}
  $.podMonitor.enabled: {type: boolean, default: false}
  $.resources.requests.cpu: {default: 50m}
  $.resources.requests.memory: {default: 128Mi}
  $.resources.limits.memory: {default: 768Mi}
outputs:
  render $:
    types: [object]
  render $.apiVersion:
    types: [string]
    values: [v1]
  render $.kind:
    types: [string]
    values: [List]
  render $.items:
    types: [array]
  render $.items[]:
    types: [object]
  render $.items[].apiVersion:
    types: [string]
    values: [v1]
  render $.items[].kind:
    types: [string]
    values: [Service]
  render $.items[].metadata:
    types: [object]
  render $.items[].metadata.name:
    types: [string]
  render $.items[].metadata.namespace:
    types: [string]
  render $.items[].metadata.labels:
    types: [object]
  render $.items[].metadata.labels.app:
    types: [string]
  render $.items[].spec:
    types: [object]
  render $.items[].spec.selector:
    types: [object]
  render $.items[].spec.selector.app:
    types: [string]
  render $.items[].spec.type:
    types: [string]
    values: [NodePort]
  render $.items[].spec.ports:
    types: [array]
  render $.items[].spec.ports[]:
    types: [object]
  render $.items[].spec.ports[].name:
    types: [string]
  render $.items[].spec.ports[].port:
    types: [number]
  render --show-origin $:
    types: [object]
  render --show-origin $.apiVersion:
    types: [string]
    values: [v1]
  render --show-origin $.kind:
    types: [string]
    values: [List]
  render --show-origin $.items:
    types: [array]
  render --show-origin $.items[]:
    types: [object]
  render --show-origin $.items[].apiVersion:
    types: [string]
    values: [v1]
  render --show-origin $.items[].kind:
    types: [string]
    values: [Service]
  render --show-origin $.items[].metadata:
    types: [object]
  render --show-origin $.items[].metadata.name:
    types: [string]
  render --show-origin $.items[].metadata.namespace:
    types: [string]
  render --show-origin $.items[].metadata.labels:
    types: [object]
  render --show-origin $.items[].metadata.labels.app:
    types: [string]
  render --show-origin $.items[].spec:
    types: [object]
  render --show-origin $.items[].spec.selector:
    types: [object]
  render --show-origin $.items[].spec.selector.app:
    types: [string]
  render --show-origin $.items[].spec.type:
    types: [string]
    values: [NodePort]
  render --show-origin $.items[].spec.ports:
    types: [array]
  render --show-origin $.items[].spec.ports[]:
    types: [object]
  render --show-origin $.items[].spec.ports[].name:
    types: [string]
  render --show-origin $.items[].spec.ports[].port:
    types: [number]
  render --show-origin $.origins:
    types: [array]
  render --show-origin $.origins[]:
    types: [object]
  render --show-origin $.origins[].metadata.labels[app]:
    types: [object]
  render --show-origin $.origins[].metadata.labels[app].layer:
    types: [string]
  render --show-origin $.origins[].metadata.labels[app].source:
    types: [string]
  render --show-origin $.origins[].metadata.labels[app].line:
    types: [number]
  render --show-origin $.origins[].spec.selector:
    types: [object]
  render --show-origin $.origins[].spec.selector.layer:
    types: [string]
  render --show-origin $.origins[].spec.selector.source:
    types: [string]
  render --show-origin $.origins[].spec.selector.line:
    types: [number]
  render --show-origin $.origins[].spec.type:
    types: [object]
  render --show-origin $.origins[].spec.type.layer:
    types: [string]
  render --show-origin $.origins[].spec.type.source:
    types: [string]
  render --show-origin $.origins[].spec.type.line:
    types: [number]
  render --show-origin $.origins[].spec.ports[web].name:
    types: [object]
  render --show-origin $.origins[].spec.ports[web].name.layer:
    types: [string]
  render --show-origin $.origins[].spec.ports[web].name.source:
    types: [string]
  render --show-origin $.origins[].spec.ports[web].name.line:
    types: [number]
  render --show-origin $.origins[].spec.ports[web].port:
    types: [object]
  render --show-origin $.origins[].spec.ports[web].port.layer:
    types: [string]
  render --show-origin $.origins[].spec.ports[web].port.source:
    types: [string]
  render --show-origin $.origins[].spec.ports[web].port.line:
    types: [number]
  render, in kubectl's spellings $:
    types: [object]
  render, in kubectl's spellings $.apiVersion:
    types: [string]
    values: [v1]
  render, in kubectl's spellings $.kind:
    types: [string]
    values: [List]
  render, in kubectl's spellings $.items:
    types: [array]
  render, in kubectl's spellings $.items[]:
    types: [object]
  render, in kubectl's spellings $.items[].apiVersion:
    types: [string]
    values: [v1]
  render, in kubectl's spellings $.items[].kind:
    types: [string]
    values: [Service]
  render, in kubectl's spellings $.items[].metadata:
    types: [object]
  render, in kubectl's spellings $.items[].metadata.name:
    types: [string]
  render, in kubectl's spellings $.items[].metadata.namespace:
    types: [string]
  render, in kubectl's spellings $.items[].metadata.labels:
    types: [object]
  render, in kubectl's spellings $.items[].metadata.labels.app:
    types: [string]
  render, in kubectl's spellings $.items[].spec:
    types: [object]
  render, in kubectl's spellings $.items[].spec.selector:
    types: [object]
  render, in kubectl's spellings $.items[].spec.selector.app:
    types: [string]
  render, in kubectl's spellings $.items[].spec.ports:
    types: [array]
  render, in kubectl's spellings $.items[].spec.ports[]:
    types: [object]
  render, in kubectl's spellings $.items[].spec.ports[].name:
    types: [string]
  render, in kubectl's spellings $.items[].spec.ports[].port:
    types: [number]
  expose --dry-run $:
    types: [object]
  expose --dry-run $.apiVersion:
    types: [string]
    values: [moorline.dev/v1alpha1]
  expose --dry-run $.kind:
    types: [string]
    values: [ManagedService]
  expose --dry-run $.metadata:
    types: [object]
  expose --dry-run $.metadata.name:
    types: [string]
  expose --dry-run $.metadata.namespace:
    types: [string]
  expose --dry-run $.spec:
    types: [object]
  expose --dry-run $.spec.follow:
    types: [object]
  expose --dry-run $.spec.follow.name:
    types: [string]
  expose --dry-run $.spec.profiles:
    types: [array]
  expose --dry-run $.spec.profiles[]:
    types: [string]
  expose --dry-run $.spec.template:
    types: [object]
  expose --dry-run $.spec.template.metadata:
    types: [object]
  expose --dry-run $.spec.template.metadata.annotations:
    types: [object]
  expose --dry-run $.spec.template.metadata.annotations.a:
    types: [string]
  expose --dry-run $.spec.template.spec:
    types: [object]
  expose --dry-run $.spec.template.spec.type:
    types: [string]
    values: [LoadBalancer]
  expose --dry-run $.spec.template.spec.externalTrafficPolicy:
    types: [string]
  expose --dry-run $.spec.template.spec.internalTrafficPolicy:
    types: [string]
  expose --dry-run $.spec.template.spec.loadBalancerSourceRanges:
    types: [array]
  expose --dry-run $.spec.template.spec.loadBalancerSourceRanges[]:
    types: [string]
  expose --dry-run $.spec.template.spec.ports:
    types: [array]
  expose --dry-run $.spec.template.spec.ports[]:
    types: [object]
  expose --dry-run $.spec.template.spec.ports[].name:
    types: [string]
  expose --dry-run $.spec.template.spec.ports[].nodePort:
    types: [number]
  expose --dry-run $.spec.template.spec.ports[].port:
    types: [number]
  expose --dry-run $.spec.template.spec.ports[].protocol:
    types: [string]
  diff, no differences $:
    types: [object]
  diff, no differences $.services:
    types: [array]
  diff, no differences $.services[]:
    types: [object]
  diff, no differences $.services[].namespace:
    types: [string]
  diff, no differences $.services[].name:
    types: [string]
  diff, no differences $.services[].action:
    types: [string]
    values: [unchanged]
  diff, no differences $.services[].changes:
    types: [array]
  diff, no differences $.services[].consequences:
    types: [array]
  diff, no differences $.services[].risks:
    types: [array]
  diff $:
    types: [object]
  diff $.services:
    types: [array]
  diff $.services[]:
    types: [object]
  diff $.services[].namespace:
    types: [string]
  diff $.services[].name:
    types: [string]
  diff $.services[].action:
    types: [string]
    values: [create, delete, replace, unchanged, update]
  diff $.services[].changes:
    types: [array]
  diff $.services[].changes[]:
    types: [object]
  diff $.services[].changes[].path:
    types: [string]
    values: ['metadata.annotations[a]', 'metadata.labels[app]', spec.allocateLoadBalancerNodePorts, spec.clusterIP, spec.clusterIPs, spec.externalTrafficPolicy, spec.healthCheckNodePort, 'spec.ports[web]', 'spec.ports[web].nodePort', spec.selector, spec.type]
  diff $.services[].changes[].op:
    types: [string]
    values: [add, change, remove]
  diff $.services[].changes[].to:
    types: [array, object, string]
  diff $.services[].changes[].from:
    types: [array, boolean, number, object, string]
  diff $.services[].consequences:
    types: [array]
  diff $.services[].consequences[]:
    types: [string]
  diff $.services[].risks:
    types: [array]
  diff $.services[].risks[]:
    types: [object]
  diff $.services[].risks[].code:
    types: [string]
    values: [drops-traffic, loses-address]
  diff $.services[].risks[].message:
    types: [string]
  diff $.services[].warnings:
    types: [array]
  diff $.services[].warnings[]:
    types: [string]
  diff $.services[].pending:
    types: [array]
  diff $.services[].pending[]:
    types: [string]
  diff, refused $:
    types: [object]
  diff, refused $.services:
    types: [array]
  diff, refused $.services[]:
    types: [object]
  diff, refused $.services[].namespace:
    types: [string]
  diff, refused $.services[].name:
    types: [string]
  diff, refused $.services[].action:
    types: [string]
    values: [refused]
  diff, refused $.services[].changes:
    types: [array]
  diff, refused $.services[].consequences:
    types: [array]
  diff, refused $.services[].risks:
    types: [array]
  diff, refused $.services[].reason:
    types: [string]
  diff, resources $:
    types: [object]
  diff, resources $.services:
    types: [array]
  diff, resources $.services[]:
    types: [object]
  diff, resources $.services[].namespace:
    types: [string]
  diff, resources $.services[].name:
    types: [string]
  diff, resources $.services[].action:
    types: [string]
    values: [create, update]
  diff, resources $.services[].changes:
    types: [array]
  diff, resources $.services[].changes[]:
    types: [object]
  diff, resources $.services[].changes[].path:
    types: [string]
    values: ['spec.ports[web]', spec.selector, spec.type]
  diff, resources $.services[].changes[].op:
    types: [string]
    values: [add, change]
  diff, resources $.services[].changes[].to:
    types: [object, string]
  diff, resources $.services[].consequences:
    types: [array]
  diff, resources $.services[].risks:
    types: [array]
  diff, resources $.services[].warnings:
    types: [array]
  diff, resources $.services[].warnings[]:
    types: [string]
  diff, resources $.services[].changes[].from:
    types: [string]
  diff, resources $.services[].consequences[]:
    types: [string]
  diff, resources $.services[].risks[]:
    types: [object]
  diff, resources $.services[].risks[].code:
    types: [string]
    values: [widens-access]
  diff, resources $.services[].risks[].message:
    types: [string]
  diff, resources $.resources:
    types: [array]
  diff, resources $.resources[]:
    types: [object]
  diff, resources $.resources[].kind:
    types: [string]
    values: [ManagedService, ServiceOverride, ServiceProfile]
  diff, resources $.resources[].name:
    types: [string]
  diff, resources $.resources[].action:
    types: [string]
    values: [create]
  diff, resources $.resources[].changes:
    types: [array]
  diff, resources $.resources[].changes[]:
    types: [object]
  diff, resources $.resources[].changes[].path:
    types: [string]
    values: [spec.follow.name, spec.profiles, spec.target.name, spec.template.spec.type]
  diff, resources $.resources[].changes[].op:
    types: [string]
    values: [add]
  diff, resources $.resources[].changes[].to:
    types: [array, string]
  diff, resources $.resources[].namespace:
    types: [string]
  explain web $:
    types: [object]
  explain web $.namespace:
    types: [string]
  explain web $.name:
    types: [string]
  explain web $.fields:
    types: [array]
  explain web $.fields[]:
    types: [object]
  explain web $.fields[].path:
    types: [string]
    values: [spec.allocateLoadBalancerNodePorts, spec.clusterIP, spec.clusterIPs, spec.externalIPs, spec.externalTrafficPolicy, spec.healthCheckNodePort, spec.internalTrafficPolicy, spec.ipFamilies, spec.ipFamilyPolicy, spec.loadBalancerSourceRanges, 'spec.ports[web].name', 'spec.ports[web].nodePort', 'spec.ports[web].port', 'spec.ports[web].protocol', 'spec.ports[web].targetPort', spec.publishNotReadyAddresses, spec.selector, spec.sessionAffinity, spec.type, status.loadBalancer.ingress]
  explain web $.fields[].value:
    types: [array, boolean, number, object, string]
  explain web $.fields[].source:
    types: [string]
    values: [allocation, default, layer, manager]
  explain web $.fields[].managers:
    types: [array]
  explain web $.fields[].managers[]:
    types: [object]
  explain web $.fields[].managers[].name:
    types: [string]
  explain web $.fields[].managers[].operation:
    types: [string]
    values: [Update]
  explain web $.fields[].managers[].time:
    types: [string]
  explain web $.fields[].layer:
    types: [string]
  explain web $.fields[].note:
    types: [string]
  explain web $.traffic:
    types: [object]
  explain web $.traffic.owners:
    types: [array]
  explain web $.traffic.type:
    types: [string]
    values: [LoadBalancer]
  explain web $.traffic.ports:
    types: [array]
  explain web $.traffic.ports[]:
    types: [object]
  explain web $.traffic.ports[].name:
    types: [string]
  explain web $.traffic.ports[].port:
    types: [number]
  explain web $.traffic.ports[].protocol:
    types: [string]
  explain web $.traffic.ports[].targetPort:
    types: [number]
  explain web $.traffic.ports[].nodePort:
    types: [number]
  explain web $.traffic.ports[].endpoints:
    types: [array]
  explain web $.traffic.ports[].endpoints[]:
    types: [object]
  explain web $.traffic.ports[].endpoints[].address:
    types: [string]
  explain web $.traffic.ports[].endpoints[].port:
    types: [number]
  explain web $.traffic.ports[].endpoints[].node:
    types: [string]
  explain web $.traffic.ports[].endpoints[].pod:
    types: [string]
  explain web $.traffic.ports[].endpoints[].ready:
    types: [boolean]
  explain web $.traffic.ports[].targets:
    types: [array]
  explain web $.traffic.ports[].targets[]:
    types: [object]
  explain web $.traffic.ports[].targets[].containerPort:
    types: [number]
  explain web $.traffic.ports[].targets[].declared:
    types: [boolean]
  explain web $.traffic.ports[].targets[].pods:
    types: [number]
  explain web $.traffic.ports[].targets[].policies:
    types: [array]
  explain web $.traffic.ports[].targets[].admits:
    types: [array]
  explain web $.traffic.ports[].targets[].admits[]:
    types: [string]
  explain web $.traffic.clusterIPs:
    types: [array]
  explain web $.traffic.clusterIPs[]:
    types: [string]
  explain web $.traffic.externalIPs:
    types: [array]
  explain web $.traffic.externalIPs[]:
    types: [string]
  explain web $.traffic.loadBalancerAddresses:
    types: [array]
  explain web $.traffic.loadBalancerAddresses[]:
    types: [string]
  explain web $.traffic.sourceRanges:
    types: [array]
  explain web $.traffic.sourceRanges[]:
    types: [string]
  explain web $.traffic.unusedNodes:
    types: [object]
  explain web $.traffic.unusedNodes.node-a:
    types: [string]
  explain web $.traffic.selector:
    types: [object]
  explain web $.traffic.selector.labels:
    types: [object]
  explain web $.traffic.selector.labels.app:
    types: [string]
  explain web $.traffic.selector.pods:
    types: [number]
  explain web $.traffic.externalLocal:
    types: [object]
  explain web $.traffic.externalLocal.healthCheckNodePort:
    types: [number]
  explain web $.traffic.externalLocal.nodes:
    types: [array]
  explain web $.traffic.externalLocal.nodes[]:
    types: [string]
  explain web $.traffic.externalLocal.announcing:
    types: [array]
  explain web $.traffic.externalLocal.announcing[]:
    types: [string]
  explain web $.traffic.externalLocal.excluded:
    types: [array]
  explain web $.traffic.externalLocal.excluded[]:
    types: [string]
  explain web $.traffic.externalLocal.otherNodes:
    types: [array]
  explain web $.traffic.externalLocal.otherNodes[]:
    types: [string]
  explain web $.traffic.internalLocal:
    types: [object]
  explain web $.traffic.internalLocal.nodes:
    types: [array]
  explain web $.traffic.internalLocal.nodes[]:
    types: [string]
  explain web $.skipped:
    types: [array]
  explain typo $:
    types: [object]
  explain typo $.namespace:
    types: [string]
  explain typo $.name:
    types: [string]
  explain typo $.fields:
    types: [array]
  explain typo $.fields[]:
    types: [object]
  explain typo $.fields[].path:
    types: [string]
    values: ['metadata.labels[app.kubernetes.io/created-by]', spec.clusterIP, spec.clusterIPs, spec.internalTrafficPolicy, spec.ipFamilies, spec.ipFamilyPolicy, 'spec.ports[web].name', 'spec.ports[web].port', 'spec.ports[web].protocol', 'spec.ports[web].targetPort', spec.selector, spec.sessionAffinity, spec.sessionAffinityConfig.clientIP.timeoutSeconds, spec.type]
  explain typo $.fields[].value:
    types: [array, number, object, string]
  explain typo $.fields[].source:
    types: [string]
    values: [allocation, default, manager, manager-or-default, override]
  explain typo $.fields[].managers:
    types: [array]
  explain typo $.fields[].managers[]:
    types: [object]
  explain typo $.fields[].managers[].name:
    types: [string]
  explain typo $.fields[].managers[].operation:
    types: [string]
    values: [Update]
  explain typo $.fields[].managers[].time:
    types: [string]
  explain typo $.fields[].note:
    types: [string]
  explain typo $.fields[].override:
    types: [string]
  explain typo $.fields[].overrideKind:
    types: [string]
  explain typo $.fields[].mode:
    types: [string]
  explain typo $.traffic:
    types: [object]
  explain typo $.traffic.owners:
    types: [array]
  explain typo $.traffic.owners[]:
    types: [string]
  explain typo $.traffic.type:
    types: [string]
    values: [ClusterIP]
  explain typo $.traffic.ports:
    types: [array]
  explain typo $.traffic.ports[]:
    types: [object]
  explain typo $.traffic.ports[].name:
    types: [string]
  explain typo $.traffic.ports[].port:
    types: [number]
  explain typo $.traffic.ports[].protocol:
    types: [string]
  explain typo $.traffic.ports[].targetPort:
    types: [number]
  explain typo $.traffic.ports[].endpoints:
    types: [array]
  explain typo $.traffic.ports[].familiesWithoutEndpoints:
    types: [array]
  explain typo $.traffic.ports[].familiesWithoutEndpoints[]:
    types: [string]
  explain typo $.traffic.clusterIPs:
    types: [array]
  explain typo $.traffic.clusterIPs[]:
    types: [string]
  explain typo $.traffic.selector:
    types: [object]
  explain typo $.traffic.selector.labels:
    types: [object]
  explain typo $.traffic.selector.labels.app:
    types: [string]
  explain typo $.traffic.selector.pods:
    types: [number]
  explain typo $.traffic.selector.nearest:
    types: [array]
  explain typo $.traffic.selector.nearest[]:
    types: [string]
  explain typo $.skipped:
    types: [array]
  explain alias $:
    types: [object]
  explain alias $.namespace:
    types: [string]
  explain alias $.name:
    types: [string]
  explain alias $.fields:
    types: [array]
  explain alias $.fields[]:
    types: [object]
  explain alias $.fields[].path:
    types: [string]
    values: [spec.externalName, 'spec.ports[web].name', 'spec.ports[web].port', 'spec.ports[web].protocol', 'spec.ports[web].targetPort', spec.selector, spec.sessionAffinity, spec.type]
  explain alias $.fields[].value:
    types: [number, object, string]
  explain alias $.fields[].source:
    types: [string]
    values: [unknown]
  explain alias $.fields[].managers:
    types: [array]
  explain alias $.fields[].note:
    types: [string]
  explain alias $.traffic:
    types: [object]
  explain alias $.traffic.owners:
    types: [array]
  explain alias $.traffic.type:
    types: [string]
    values: [ExternalName]
  explain alias $.traffic.ports:
    types: [array]
  explain alias $.traffic.externalName:
    types: [string]
  explain alias $.skipped:
    types: [array]
  explain, with few rights $:
    types: [object]
  explain, with few rights $.namespace:
    types: [string]
  explain, with few rights $.name:
    types: [string]
  explain, with few rights $.fields:
    types: [array]
  explain, with few rights $.fields[]:
    types: [object]
  explain, with few rights $.fields[].path:
    types: [string]
    values: [spec.allocateLoadBalancerNodePorts, spec.clusterIP, spec.clusterIPs, spec.externalIPs, spec.externalTrafficPolicy, spec.healthCheckNodePort, spec.internalTrafficPolicy, spec.ipFamilies, spec.ipFamilyPolicy, spec.loadBalancerSourceRanges, 'spec.ports[web].name', 'spec.ports[web].nodePort', 'spec.ports[web].port', 'spec.ports[web].protocol', 'spec.ports[web].targetPort', spec.publishNotReadyAddresses, spec.selector, spec.sessionAffinity, spec.type, status.loadBalancer.ingress]
  explain, with few rights $.fields[].value:
    types: [array, boolean, number, object, string]
  explain, with few rights $.fields[].source:
    types: [string]
    values: [allocation, default, layer, manager]
  explain, with few rights $.fields[].managers:
    types: [array]
  explain, with few rights $.fields[].managers[]:
    types: [object]
  explain, with few rights $.fields[].managers[].name:
    types: [string]
  explain, with few rights $.fields[].managers[].operation:
    types: [string]
    values: [Update]
  explain, with few rights $.fields[].managers[].time:
    types: [string]
  explain, with few rights $.fields[].layer:
    types: [string]
  explain, with few rights $.fields[].note:
    types: [string]
  explain, with few rights $.traffic:
    types: [object]
  explain, with few rights $.traffic.owners:
    types: [array]
  explain, with few rights $.traffic.type:
    types: [string]
    values: [LoadBalancer]
  explain, with few rights $.traffic.ports:
    types: [array]
  explain, with few rights $.traffic.ports[]:
    types: [object]
  explain, with few rights $.traffic.ports[].name:
    types: [string]
  explain, with few rights $.traffic.ports[].port:
    types: [number]
  explain, with few rights $.traffic.ports[].protocol:
    types: [string]
  explain, with few rights $.traffic.ports[].targetPort:
    types: [number]
  explain, with few rights $.traffic.ports[].nodePort:
    types: [number]
  explain, with few rights $.traffic.ports[].endpoints:
    types: ['null']
  explain, with few rights $.traffic.clusterIPs:
    types: [array]
  explain, with few rights $.traffic.clusterIPs[]:
    types: [string]
  explain, with few rights $.traffic.externalIPs:
    types: [array]
  explain, with few rights $.traffic.externalIPs[]:
    types: [string]
  explain, with few rights $.traffic.loadBalancerAddresses:
    types: [array]
  explain, with few rights $.traffic.loadBalancerAddresses[]:
    types: [string]
  explain, with few rights $.traffic.sourceRanges:
    types: [array]
  explain, with few rights $.traffic.sourceRanges[]:
    types: [string]
  explain, with few rights $.traffic.selector:
    types: [object]
  explain, with few rights $.traffic.selector.labels:
    types: [object]
  explain, with few rights $.traffic.selector.labels.app:
    types: [string]
  explain, with few rights $.traffic.selector.pods:
    types: ['null']
  explain, with few rights $.traffic.externalLocal:
    types: [object]
  explain, with few rights $.traffic.externalLocal.healthCheckNodePort:
    types: [number]
  explain, with few rights $.traffic.externalLocal.nodes:
    types: ['null']
  explain, with few rights $.traffic.externalLocal.announcing:
    types: ['null']
  explain, with few rights $.traffic.externalLocal.excluded:
    types: [array]
  explain, with few rights $.traffic.externalLocal.otherNodes:
    types: ['null']
  explain, with few rights $.traffic.internalLocal:
    types: [object]
  explain, with few rights $.traffic.internalLocal.nodes:
    types: ['null']
  explain, with few rights $.skipped:
    types: [array]
  explain, with few rights $.skipped[]:
    types: [string]
  expose $:
    types: [object]
  expose $.apiVersion:
    types: [string]
    values: [moorline.dev/v1alpha1]
  expose $.kind:
    types: [string]
    values: [ManagedService]
  expose $.metadata:
    types: [object]
  expose $.metadata.name:
    types: [string]
  expose $.metadata.namespace:
    types: [string]
  expose $.spec:
    types: [object]
  expose $.spec.follow:
    types: [object]
  expose $.spec.follow.name:
    types: [string]
  expose $.spec.template:
    types: [object]
  expose $.spec.template.spec:
    types: [object]
  expose $.spec.template.spec.type:
    types: [string]
    values: [ClusterIP]
  doctor -f $:
    types: [object]
  doctor -f $.services:
    types: [number]
  doctor -f $.findings:
    types: [array]
  doctor -f $.findings[]:
    types: [object]
  doctor -f $.findings[].code:
    types: [string]
    values: [leftover-fields, load-balancer-pending, local-single-node, local-without-endpoints, no-endpoints, port-without-endpoints, selector-matches-no-pod, selector-matches-no-ready-pod, setting-not-applied, source-ranges-loopback-only, stuck-terminating, target-port-not-found]
  doctor -f $.findings[].severity:
    types: [string]
    values: [error, info, warning]
  doctor -f $.findings[].kind:
    types: [string]
    values: [Service]
  doctor -f $.findings[].namespace:
    types: [string]
  doctor -f $.findings[].name:
    types: [string]
  doctor -f $.findings[].message:
    types: [string]
  doctor -f $.findings[].evidence:
    types: [array]
  doctor -f $.findings[].evidence[]:
    types: [string]
  doctor -f $.findings[].fix:
    types: [object]
  doctor -f $.findings[].fix.summary:
    types: [string]
  doctor -f $.findings[].fix.command:
    types: [string]
  doctor -f $.findings[].fix.manifest:
    types: [object]
  doctor -f $.findings[].fix.manifest.apiVersion:
    types: [string]
    values: [moorline.dev/v1alpha1]
  doctor -f $.findings[].fix.manifest.kind:
    types: [string]
    values: [ServiceOverride]
  doctor -f $.findings[].fix.manifest.metadata:
    types: [object]
  doctor -f $.findings[].fix.manifest.metadata.name:
    types: [string]
  doctor -f $.findings[].fix.manifest.metadata.namespace:
    types: [string]
  doctor -f $.findings[].fix.manifest.spec:
    types: [object]
  doctor -f $.findings[].fix.manifest.spec.target:
    types: [object]
  doctor -f $.findings[].fix.manifest.spec.target.name:
    types: [string]
  doctor -f $.findings[].fix.manifest.spec.template:
    types: [object]
  doctor -f $.findings[].fix.manifest.spec.template.spec:
    types: [object]
  doctor -f $.findings[].fix.manifest.spec.template.spec.type:
    types: [string]
    values: [NodePort]
  doctor -f $.findings[].fix.manifest.spec.template.spec.externalTrafficPolicy:
    types: [string]
  doctor -f $.skipped:
    types: [array]
  doctor -f $.skipped[]:
    types: [object]
  doctor -f $.skipped[].code:
    types: [string]
    values: [policy-blocks-port, service-not-found]
  doctor -f $.skipped[].reason:
    types: [string]
  doctor -f $.ignored:
    types: [array]
  doctor -f $.unreadable:
    types: [array]
  doctor -f, with checks skipped $:
    types: [object]
  doctor -f, with checks skipped $.services:
    types: [number]
  doctor -f, with checks skipped $.findings:
    types: [array]
  doctor -f, with checks skipped $.skipped:
    types: [array]
  doctor -f, with checks skipped $.skipped[]:
    types: [object]
  doctor -f, with checks skipped $.skipped[].code:
    types: [string]
    values: [local-single-node, local-without-endpoints, no-endpoints, selector-matches-no-pod, selector-matches-no-ready-pod, setting-not-applied, target-port-not-found]
  doctor -f, with checks skipped $.skipped[].reason:
    types: [string]
  doctor -f, with checks skipped $.ignored:
    types: [array]
  doctor -f, with checks skipped $.unreadable:
    types: [array]
  doctor $:
    types: [object]
  doctor $.services:
    types: [number]
  doctor $.findings:
    types: [array]
  doctor $.findings[]:
    types: [object]
  doctor $.findings[].code:
    types: [string]
    values: [selector-matches-no-pod]
  doctor $.findings[].severity:
    types: [string]
    values: [error]
  doctor $.findings[].kind:
    types: [string]
    values: [Service]
  doctor $.findings[].namespace:
    types: [string]
  doctor $.findings[].name:
    types: [string]
  doctor $.findings[].message:
    types: [string]
  doctor $.findings[].evidence:
    types: [array]
  doctor $.findings[].evidence[]:
    types: [string]
  doctor $.findings[].fix:
    types: [object]
  doctor $.findings[].fix.summary:
    types: [string]
  doctor $.skipped:
    types: [array]
  doctor $.ignored:
    types: [array]
  doctor $.unreadable:
    types: [array]
  watch created $:
    types: [object]
  watch created $.type:
    types: [string]
    values: [created]
  watch created $.time:
    types: [string]
  watch created $.namespace:
    types: [string]
  watch created $.name:
    types: [string]
  watch created $.manager:
    types: [string]
  watch change $:
    types: [object]
  watch change $.type:
    types: [string]
    values: [change]
  watch change $.time:
    types: [string]
  watch change $.namespace:
    types: [string]
  watch change $.name:
    types: [string]
  watch change $.path:
    types: [string]
    values: ['metadata.labels[pool]', spec.externalTrafficPolicy, 'spec.ports[web].nodePort', spec.type]
  watch change $.op:
    types: [string]
    values: [add, change, remove]
  watch change $.to:
    types: [number, string]
  watch change $.manager:
    types: [string]
  watch change $.byServer:
    types: [boolean]
  watch change $.from:
    types: [number, string]
  watch deleted $:
    types: [object]
  watch deleted $.type:
    types: [string]
    values: [deleted]
  watch deleted $.time:
    types: [string]
  watch deleted $.namespace:
    types: [string]
  watch deleted $.name:
    types: [string]
  watch fight $:
    types: [object]
  watch fight $.type:
    types: [string]
    values: [fight]
  watch fight $.time:
    types: [string]
  watch fight $.namespace:
    types: [string]
  watch fight $.name:
    types: [string]
  watch fight $.path:
    types: [string]
    values: ['metadata.labels[pool]', spec.type]
  watch fight $.managers:
    types: [array]
  watch fight $.managers[]:
    types: [string]
  watch fight $.untraced:
    types: [boolean]
  watch fight $.flips:
    types: [number]
  watch fight $.periodSeconds:
    types: [number]
  watch moving-node-port $:
    types: [object]
  watch moving-node-port $.type:
    types: [string]
    values: [moving-node-port]
  watch moving-node-port $.time:
    types: [string]
  watch moving-node-port $.namespace:
    types: [string]
  watch moving-node-port $.name:
    types: [string]
  watch moving-node-port $.path:
    types: [string]
    values: ['spec.ports[web].nodePort']
  watch moving-node-port $.ports:
    types: [array]
  watch moving-node-port $.ports[]:
    types: [number]
  watch moving-node-port $.managers:
    types: [array]
  watch moving-node-port $.managers[]:
    types: [string]
  watch recreate-loop $:
    types: [object]
  watch recreate-loop $.type:
    types: [string]
    values: [recreate-loop]
  watch recreate-loop $.time:
    types: [string]
  watch recreate-loop $.namespace:
    types: [string]
  watch recreate-loop $.name:
    types: [string]
  watch recreate-loop $.times:
    types: [number]
  watch recreate-loop $.managers:
    types: [array]
  watch recreate-loop $.managers[]:
    types: [string]
  audit, nothing found $:
    types: [object]
  audit, nothing found $.clients:
    types: [array]
  audit, nothing found $.suspects:
    types: [array]
  audit, nothing found $.lines:
    types: [number]
  audit, nothing found $.unreadableLines:
    types: [number]
  audit, nothing found $.serviceWrites:
    types: [number]
  audit, nothing found $.levels:
    types: [object]
  audit, nothing found $.levels.Metadata:
    types: [number]
  audit, nothing found $.limits:
    types: [array]
  audit, nothing found $.limits[]:
    types: [string]
  audit, nothing found $.complete:
    types: [boolean]
  audit $:
    types: [object]
  audit $.clients:
    types: [array]
  audit $.clients[]:
    types: [object]
  audit $.clients[].namespace:
    types: [string]
  audit $.clients[].name:
    types: [string]
  audit $.clients[].user:
    types: [string]
  audit $.clients[].userAgent:
    types: [string]
  audit $.clients[].writes:
    types: [number]
  audit $.clients[].failed:
    types: [number]
  audit $.clients[].unchanged:
    types: [number]
  audit $.clients[].unknown:
    types: [number]
  audit $.clients[].perMinute:
    types: [number]
  audit $.clients[].first:
    types: [string]
  audit $.clients[].last:
    types: [string]
  audit $.clients[].responses:
    types: [array]
  audit $.clients[].responses[]:
    types: [object]
  audit $.clients[].responses[].verb:
    types: [string]
    values: [create, patch]
  audit $.clients[].responses[].code:
    types: [number]
    values: [201, 422]
  audit $.clients[].responses[].count:
    types: [number]
  audit $.clients[].lastError:
    types: [string]
  audit $.suspects:
    types: [array]
  audit $.suspects[]:
    types: [object]
  audit $.suspects[].namespace:
    types: [string]
  audit $.suspects[].name:
    types: [string]
  audit $.suspects[].user:
    types: [string]
  audit $.suspects[].userAgent:
    types: [string]
  audit $.suspects[].writes:
    types: [number]
  audit $.suspects[].failed:
    types: [number]
  audit $.suspects[].unchanged:
    types: [number]
  audit $.suspects[].unknown:
    types: [number]
  audit $.suspects[].perMinute:
    types: [number]
  audit $.suspects[].first:
    types: [string]
  audit $.suspects[].last:
    types: [string]
  audit $.suspects[].responses:
    types: [array]
  audit $.suspects[].responses[]:
    types: [object]
  audit $.suspects[].responses[].verb:
    types: [string]
    values: [create, patch]
  audit $.suspects[].responses[].code:
    types: [number]
    values: [200, 201]
  audit $.suspects[].responses[].count:
    types: [number]
  audit $.lines:
    types: [number]
  audit $.unreadableLines:
    types: [number]
  audit $.serviceWrites:
    types: [number]
  audit $.levels:
    types: [object]
  audit $.levels.Metadata:
    types: [number]
  audit $.limits:
    types: [array]
  audit $.limits[]:
    types: [string]
  audit $.complete:
    types: [boolean]
  Plan.to_json $:
    types: [object]
  Plan.to_json $.namespace:
    types: [string]
  Plan.to_json $.name:
    types: [string]
  Plan.to_json $.action:
    types: [string]
    values: [update]
  Plan.to_json $.changes:
    types: [array]
  Plan.to_json $.changes[]:
    types: [object]
  Plan.to_json $.changes[].path:
    types: [string]
    values: [spec.type]
  Plan.to_json $.changes[].op:
    types: [string]
    values: [change]
  Plan.to_json $.changes[].from:
    types: [string]
  Plan.to_json $.changes[].to:
    types: [string]
  Plan.to_json $.consequences:
    types: [array]
  Plan.to_json $.consequences[]:
    types: [string]
  Plan.to_json $.risks:
    types: [array]
  Plan.to_json $.risks[]:
    types: [object]
  Plan.to_json $.risks[].code:
    types: [string]
    values: [widens-access]
  Plan.to_json $.risks[].message:
    types: [string]
  list $:
    types: [object]
  list $.services:
    types: [array]
  list $.services[]:
    types: [object]
  list $.services[].namespace:
    types: [string]
  list $.services[].name:
    types: [string]
  list $.services[].type:
    types: [string]
    values: [ClusterIP, LoadBalancer]
  list $.services[].exposure:
    types: [string]
    values: [cluster, public]
  list $.services[].addresses:
    types: [array]
  list $.services[].addresses[]:
    types: [string]
  list $.services[].nodePorts:
    types: [array]
  list $.services[].owner:
    types: ['null', string]
  list $.services[].nodePorts[]:
    types: [number]
  list's CSV $:
    types: [object]
  list's CSV $.header:
    types: [string]
    values: ['namespace,name,type,exposure,addresses,nodePorts,owner']
  audit --service $:
    types: [object]
  audit --service $.writes:
    types: [array]
  audit --service $.writes[]:
    types: [object]
  audit --service $.writes[].time:
    types: [string]
  audit --service $.writes[].namespace:
    types: [string]
  audit --service $.writes[].user:
    types: [string]
  audit --service $.writes[].userAgent:
    types: [string]
  audit --service $.writes[].verb:
    types: [string]
    values: [create, patch]
  audit --service $.writes[].code:
    types: [number]
    values: [200, 201, 422]
  audit --service $.writes[].changes:
    types: ['null']
  audit --service $.writes[].subresource:
    types: [string]
  audit --service $.writes[].error:
    types: [string]
  audit --service $.lines:
    types: [number]
  audit --service $.unreadableLines:
    types: [number]
  audit --service $.serviceWrites:
    types: [number]
  audit --service $.levels:
    types: [object]
  audit --service $.levels.Metadata:
    types: [number]
  audit --service $.limits:
    types: [array]
  audit --service $.limits[]:
    types: [string]
  audit --service $.complete:
    types: [boolean]
  policy MutatingAdmissionPolicy/moorline-namespace-shop:
    values: [moorline.dev/policy=overrides]
  policy MutatingAdmissionPolicyBinding/moorline-namespace-shop:
    values: [moorline.dev/policy=overrides]
  policy MutatingAdmissionPolicy/moorline-cluster:
    values: [moorline.dev/policy=overrides]
  policy MutatingAdmissionPolicyBinding/moorline-cluster:
    values: [moorline.dev/policy=overrides]
  diff, a rule $:
    types: [object]
  diff, a rule $.services:
    types: [array]
  diff, a rule $.services[]:
    types: [object]
  diff, a rule $.services[].namespace:
    types: [string]
  diff, a rule $.services[].name:
    types: [string]
  diff, a rule $.services[].action:
    types: [string]
    values: [update]
  diff, a rule $.services[].changes:
    types: [array]
  diff, a rule $.services[].changes[]:
    types: [object]
  diff, a rule $.services[].changes[].path:
    types: [string]
    values: [spec.sessionAffinity]
  diff, a rule $.services[].changes[].op:
    types: [string]
    values: [change]
  diff, a rule $.services[].changes[].from:
    types: [string]
  diff, a rule $.services[].changes[].to:
    types: [string]
  diff, a rule $.services[].consequences:
    types: [array]
  diff, a rule $.services[].risks:
    types: [array]
  diff, a rule $.resources:
    types: [array]
  diff, a rule $.resources[]:
    types: [object]
  diff, a rule $.resources[].kind:
    types: [string]
    values: [ClusterServiceOverride]
  diff, a rule $.resources[].name:
    types: [string]
  diff, a rule $.resources[].action:
    types: [string]
    values: [create]
  diff, a rule $.resources[].changes:
    types: [array]
  diff, a rule $.resources[].changes[]:
    types: [object]
  diff, a rule $.resources[].changes[].path:
    types: [string]
    values: [spec.target.namespaceSelector.matchLabels.kubernetes.io/metadata.name, spec.template.spec.sessionAffinity]
  diff, a rule $.resources[].changes[].op:
    types: [string]
    values: [add]
  diff, a rule $.resources[].changes[].to:
    types: [string]
  explain, under a rule $:
    types: [object]
  explain, under a rule $.namespace:
    types: [string]
  explain, under a rule $.name:
    types: [string]
  explain, under a rule $.fields:
    types: [array]
  explain, under a rule $.fields[]:
    types: [object]
  explain, under a rule $.fields[].path:
    types: [string]
    values: [spec.clusterIP, spec.clusterIPs, spec.internalTrafficPolicy, spec.ipFamilies, spec.ipFamilyPolicy, 'spec.ports[web].name', 'spec.ports[web].port', 'spec.ports[web].protocol', 'spec.ports[web].targetPort', spec.selector, spec.sessionAffinity, spec.sessionAffinityConfig.clientIP.timeoutSeconds, spec.type]
  explain, under a rule $.fields[].value:
    types: [array, number, object, string]
  explain, under a rule $.fields[].source:
    types: [string]
  explain, under a rule $.fields[].managers:
    types: [array]
  explain, under a rule $.fields[].managers[]:
    types: [object]
  explain, under a rule $.fields[].managers[].name:
    types: [string]
  explain, under a rule $.fields[].managers[].operation:
    types: [string]
    values: [Update]
  explain, under a rule $.fields[].managers[].time:
    types: [string]
  explain, under a rule $.fields[].note:
    types: [string]
  explain, under a rule $.fields[].override:
    types: [string]
  explain, under a rule $.fields[].overrideKind:
    types: [string]
    values: [ClusterServiceOverride]
  explain, under a rule $.fields[].mode:
    types: [string]
    values: [Enforce]
  explain, under a rule $.traffic:
    types: [object]
  explain, under a rule $.traffic.owners:
    types: [array]
  explain, under a rule $.traffic.type:
    types: [string]
    values: [ClusterIP]
  explain, under a rule $.traffic.ports:
    types: [array]
  explain, under a rule $.traffic.ports[]:
    types: [object]
  explain, under a rule $.traffic.ports[].name:
    types: [string]
  explain, under a rule $.traffic.ports[].port:
    types: [number]
  explain, under a rule $.traffic.ports[].protocol:
    types: [string]
  explain, under a rule $.traffic.ports[].targetPort:
    types: [number]
  explain, under a rule $.traffic.ports[].endpoints:
    types: [array]
  explain, under a rule $.traffic.ports[].familiesWithoutEndpoints:
    types: [array]
  explain, under a rule $.traffic.ports[].familiesWithoutEndpoints[]:
    types: [string]
  explain, under a rule $.traffic.ports[].targets:
    types: [array]
  explain, under a rule $.traffic.ports[].targets[]:
    types: [object]
  explain, under a rule $.traffic.ports[].targets[].containerPort:
    types: [number]
  explain, under a rule $.traffic.ports[].targets[].declared:
    types: [boolean]
  explain, under a rule $.traffic.ports[].targets[].pods:
    types: [number]
  explain, under a rule $.traffic.ports[].targets[].policies:
    types: [array]
  explain, under a rule $.traffic.ports[].targets[].admits:
    types: [array]
  explain, under a rule $.traffic.ports[].targets[].admits[]:
    types: [string]
  explain, under a rule $.traffic.clusterIPs:
    types: [array]
  explain, under a rule $.traffic.clusterIPs[]:
    types: [string]
  explain, under a rule $.traffic.selector:
    types: [object]
  explain, under a rule $.traffic.selector.labels:
    types: [object]
  explain, under a rule $.traffic.selector.labels.app:
    types: [string]
  explain, under a rule $.traffic.selector.pods:
    types: [number]
  explain, under a rule $.skipped:
    types: [array]
  doctor NAME $:
    types: [object]
  doctor NAME $.services:
    types: [number]
  doctor NAME $.findings:
    types: [array]
  doctor NAME $.findings[]:
    types: [object]
  doctor NAME $.findings[].code:
    types: [string]
    values: [selector-matches-no-pod]
  doctor NAME $.findings[].severity:
    types: [string]
    values: [error]
  doctor NAME $.findings[].kind:
    types: [string]
    values: [Service]
  doctor NAME $.findings[].namespace:
    types: [string]
  doctor NAME $.findings[].name:
    types: [string]
  doctor NAME $.findings[].message:
    types: [string]
  doctor NAME $.findings[].evidence:
    types: [array]
  doctor NAME $.findings[].evidence[]:
    types: [string]
  doctor NAME $.findings[].fix:
    types: [object]
  doctor NAME $.findings[].fix.summary:
    types: [string]
  doctor NAME $.skipped:
    types: [array]
  doctor NAME $.ignored:
    types: [array]
  doctor NAME $.unreadable:
    types: [array]
  doctor NAME, with doctor-ignore $:
    types: [object]
  doctor NAME, with doctor-ignore $.services:
    types: [number]
  doctor NAME, with doctor-ignore $.findings:
    types: [array]
  doctor NAME, with doctor-ignore $.skipped:
    types: [array]
  doctor NAME, with doctor-ignore $.ignored:
    types: [array]
  doctor NAME, with doctor-ignore $.ignored[]:
    types: [object]
  doctor NAME, with doctor-ignore $.ignored[].code:
    types: [string]
    values: [selector-matches-no-pod]
  doctor NAME, with doctor-ignore $.ignored[].namespace:
    types: [string]
  doctor NAME, with doctor-ignore $.ignored[].name:
    types: [string]
  doctor NAME, with doctor-ignore $.unreadable:
    types: [array]
  doctor --ignore $:
    types: [object]
  doctor --ignore $.services:
    types: [number]
  doctor --ignore $.findings:
    types: [array]
  doctor --ignore $.skipped:
    types: [array]
  doctor --ignore $.ignored:
    types: [array]
  doctor --ignore $.ignored[]:
    types: [object]
  doctor --ignore $.ignored[].code:
    types: [string]
    values: [selector-matches-no-pod]
  doctor --ignore $.ignored[].namespace:
    types: [string]
  doctor --ignore $.ignored[].name:
    types: [string]
  doctor --ignore $.unreadable:
    types: [array]
  operator's log of a write $:
    types: [object]
  operator's log of a write $.changes:
    types: [array]
  operator's log of a write $.changes[]:
    types: [object]
  operator's log of a write $.changes[].path:
    types: [string]
  operator's log of a write $.changes[].op:
    types: [string]
  operator's log of a write $.changes[].to:
    types: [object, string]
  operator's log of a write $.consequences:
    types: [array]
  operator's log of a write $.consequences[]:
    types: [string]
  operator's log of a write $.changes[].from:
    types: [string]
exitCodes:
  render: {code: 0}
  render --show-origin: {code: 0}
  render, in kubectl's spellings: {code: 0}
  render, bad input: {code: 2}
  expose --dry-run: {code: 0}
  --version: {code: 0}
  --help: {code: 0}
  manifests: {code: 0}
  no-such-command: {code: 2}
  render --no-such-flag: {code: 2}
  apply: {code: 0}
  diff, no differences: {code: 0}
  diff: {code: 1}
  diff, refused: {code: 2}
  apply, refused: {code: 2}
  apply --dry-run: {code: 0}
  diff, resources: {code: 1}
  explain web: {code: 0}
  explain typo: {code: 0}
  explain alias: {code: 0}
  explain absent: {code: 2}
  explain, with few rights: {code: 0}
  expose: {code: 0}
  expose --remove: {code: 0}
  doctor -f: {code: 1}
  doctor -f, with checks skipped: {code: 0}
  doctor -f, no Service: {code: 2}
  doctor: {code: 1}
  watch, interrupted: {code: 0}
  audit, nothing found: {code: 0}
  audit: {code: 1}
  audit, no audit log: {code: 2}
  list: {code: 0}
  list -f, bad input: {code: 2}
  audit --service: {code: 0}
  post-render: {code: 0}
  post-render, target missing: {code: 2}
  policy: {code: 0}
  policy, no override: {code: 2}
  diff, a rule: {code: 1}
  explain, under a rule: {code: 0}
  doctor NAME: {code: 1}
  doctor NAME, with doctor-ignore: {code: 0}
  doctor --ignore: {code: 0}
  probe --init: {code: 0}
  probe, bad file: {code: 2}
  operator's /healthz: {code: 200}
  operator's /readyz: {code: 200}
  operator, terminated: {code: 0}
doctorCodes:
  port-without-endpoints for leftover: {severity: error}
  port-without-endpoints for local-nowhere: {severity: error}
  local-without-endpoints for local-nowhere: {severity: error}
  port-without-endpoints for loopback: {severity: error}
  source-ranges-loopback-only for loopback: {severity: error}
  port-without-endpoints for moco-shop-primary: {severity: error}
  no-endpoints for no-endpoints: {severity: error}
  selector-matches-no-pod for no-pod: {severity: error}
  target-port-not-found for no-port: {severity: error}
  selector-matches-no-ready-pod for no-ready-pod: {severity: error}
  port-without-endpoints for one-node: {severity: error}
  port-without-endpoints for pending: {severity: error}
  load-balancer-pending for pending: {severity: error}
  stuck-terminating for stuck: {severity: error}
  port-without-endpoints for unready-on-purpose: {severity: error}
  leftover-fields for leftover: {severity: warning}
  setting-not-applied for moco-shop: {severity: warning}
  setting-not-applied for moco-shop-primary: {severity: warning}
  setting-not-applied for moco-shop-replica: {severity: warning}
  local-single-node for one-node: {severity: warning}
  selector-matches-no-ready-pod for unready-on-purpose: {severity: info}
members:
  a layer: {isInstance: true}
  'a layer: Layer.body': {type: object}
  'a layer: Layer.name': {type: string}
  'a layer: Layer.protect': {type: array}
  'a layer: Layer.source': {type: string}
  compose: {isInstance: true}
  'compose: Desired.name': {type: string}
  'compose: Desired.namespace': {type: string}
  'compose: Desired.service': {type: object}
  'compose: Desired.origins': {type: object}
  'compose: origin.layer': {type: string}
  'compose: origin.source': {type: string}
  'compose: origin.line': {type: 'null'}
  dry run: {isInstance: true}
  'dry run: Result.outcome': {type: string, value: created}
  'dry run: Result.service': {type: 'null'}
  'dry run: Result.plan': {type: Plan}
  'dry run: Result.warnings': {type: array}
  'dry run: Plan.action': {type: string, value: create}
  'dry run: Plan.namespace': {type: string}
  'dry run: Plan.name': {type: string}
  'dry run: Plan.changes': {type: array}
  'dry run: Plan.consequences': {type: array}
  'dry run: Plan.warnings': {type: array}
  'dry run: Plan.pending': {type: array}
  'dry run: Plan.reason': {type: 'null'}
  'dry run: Plan.differs': {type: boolean, value: true}
  'dry run: Plan.request': {type: Request}
  'dry run: Plan.fallback': {type: 'null'}
  create: {isInstance: true}
  'create: Result.outcome': {type: string, value: created}
  'create: Result.service': {type: object}
  'create: Result.plan': {type: Plan}
  'create: Result.warnings': {type: array}
  'create: Plan.action': {type: string, value: create}
  'create: Plan.namespace': {type: string}
  'create: Plan.name': {type: string}
  'create: Plan.changes': {type: array}
  'create: Plan.consequences': {type: array}
  'create: Plan.warnings': {type: array}
  'create: Plan.pending': {type: array}
  'create: Plan.reason': {type: 'null'}
  'create: Plan.differs': {type: boolean, value: true}
  'create: Plan.request': {type: Request}
  'create: Plan.fallback': {type: 'null'}
  at rest: {isInstance: true}
  'at rest: Result.outcome': {type: string, value: unchanged}
  'at rest: Result.service': {type: object}
  'at rest: Result.plan': {type: Plan}
  'at rest: Result.warnings': {type: array}
  'at rest: Plan.action': {type: string, value: unchanged}
  'at rest: Plan.namespace': {type: string}
  'at rest: Plan.name': {type: string}
  'at rest: Plan.changes': {type: array}
  'at rest: Plan.consequences': {type: array}
  'at rest: Plan.warnings': {type: array}
  'at rest: Plan.pending': {type: array}
  'at rest: Plan.reason': {type: 'null'}
  'at rest: Plan.differs': {type: boolean, value: false}
  'at rest: Plan.request': {type: 'null'}
  'at rest: Plan.fallback': {type: 'null'}
  update: {isInstance: true}
  'update: Result.outcome': {type: string, value: configured}
  'update: Result.service': {type: object}
  'update: Result.plan': {type: Plan}
  'update: Result.warnings': {type: array}
  'update: Plan.action': {type: string, value: update}
  'update: Plan.namespace': {type: string}
  'update: Plan.name': {type: string}
  'update: Plan.changes': {type: array}
  'update: Plan.consequences': {type: array}
  'update: Plan.warnings': {type: array}
  'update: Plan.pending': {type: array}
  'update: Plan.reason': {type: 'null'}
  'update: Plan.differs': {type: boolean, value: true}
  'update: Plan.request': {type: Request}
  'update: Plan.fallback': {type: 'null'}
  replace: {isInstance: true}
  'replace: Result.outcome': {type: string, value: replaced}
  'replace: Result.service': {type: object}
  'replace: Result.plan': {type: Plan}
  'replace: Result.warnings': {type: array}
  'replace: Plan.action': {type: string, value: replace}
  'replace: Plan.namespace': {type: string}
  'replace: Plan.name': {type: string}
  'replace: Plan.changes': {type: array}
  'replace: Plan.consequences': {type: array}
  'replace: Plan.warnings': {type: array}
  'replace: Plan.pending': {type: array}
  'replace: Plan.reason': {type: 'null'}
  'replace: Plan.differs': {type: boolean, value: true}
  'replace: Plan.request': {type: Request}
  'replace: Plan.fallback': {type: 'null'}
  'create: Request.method': {type: string, value: POST}
  'create: Request.path': {type: string}
  'create: Request.query': {type: object}
  'create: Request.content_type': {type: string, value: application/json}
  'create: Request.body': {type: object}
  'update: Request.method': {type: string, value: PATCH}
  'update: Request.path': {type: string}
  'update: Request.query': {type: object}
  'update: Request.content_type': {type: string, value: application/merge-patch+json}
  'update: Request.body': {type: object}
  'update: Change.path': {type: string}
  'update: Change.op': {type: string, value: change}
  'update: Change.old': {type: string}
  'update: Change.new': {type: string}
  raised InvalidInput: {isInstance: true}
  'raised InvalidInput: InvalidInput.retryable': {type: boolean, value: false}
  'raised InvalidInput: InvalidInput.problems': {type: array}
  raised Refused: {isInstance: true}
  'raised Refused: Refused.retryable': {type: boolean, value: false}
  'raised Refused: Refused.plan': {type: Plan}
  raised MoorlineError: {isInstance: true}
  'raised MoorlineError: MoorlineError.retryable': {type: boolean, value: false}
  raised NotAsDeclared: {isInstance: true}
  'raised NotAsDeclared: NotAsDeclared.retryable': {type: boolean, value: false}
  'raised NotAsDeclared: NotAsDeclared.service': {type: object}
  'raised InvalidInput: problem.message': {type: string}
  'raised InvalidInput: problem.path': {type: string}
  'raised InvalidInput: problem.source': {type: string}
  'raised InvalidInput: problem.line': {type: 'null'}
  'raised Refused: Plan.action': {type: string, value: refused}
  'raised Refused: Plan.namespace': {type: string}
  'raised Refused: Plan.name': {type: string}
  'raised Refused: Plan.changes': {type: array}
  'raised Refused: Plan.consequences': {type: array}
  'raised Refused: Plan.warnings': {type: array}
  'raised Refused: Plan.pending': {type: array}
  'raised Refused: Plan.reason': {type: string}
  'raised Refused: Plan.differs': {type: boolean, value: true}
  'raised Refused: Plan.request': {type: 'null'}
  'raised Refused: Plan.fallback': {type: 'null'}
  'a sandbox: Sandbox.kubeconfig': {type: path}
  'a sandbox: Sandbox.audit_log': {type: path}
  'a sandbox: Sandbox.url': {type: string}
  'a sandbox: Sandbox.version': {type: string}
  'a sandbox: SandboxRequestError.status': {type: number}
  'a sandbox: SandboxRequestError.body': {type: object}
conditions:
  managedservices/asdeclared:
    conditions: [Ready=True AsDeclared]
  serviceoverrides/asdeclared:
    conditions: [Ready=True AsDeclared]
  managedservices/needsreplacement:
    conditions: [Ready=False NeedsReplacement, Stalled=True NeedsReplacement]
  managedservices/fieldfight:
    conditions: [Ready=False FieldFight, Stalled=True FieldFight]
  serviceoverrides/ownerresends:
    conditions: [OwnerResends=True OwnerResends, Ready=True AsDeclared]
  managedservices/suspended:
    conditions: [Ready=False Suspended]
  managedservices/awaitingaddress:
    conditions: [Ready=False AwaitingAddress, Reconciling=True AwaitingAddress]
  managedservices/terminating:
    conditions: [Ready=False Terminating, Reconciling=True Terminating]
  managedservices/followednotfound:
    conditions: [Ready=False FollowedNotFound, Stalled=True FollowedNotFound]
  managedservices/followedambiguous:
    conditions: [Ready=False FollowedAmbiguous, Stalled=True FollowedAmbiguous]
  managedservices/followedisexternalname:
    conditions: [Ready=False FollowedIsExternalName, Stalled=True FollowedIsExternalName]
  managedservices/profilenotfound:
    conditions: [Ready=False ProfileNotFound, Stalled=True ProfileNotFound]
  managedservices/statefulsetnotfound:
    conditions: [Ready=False StatefulSetNotFound, Stalled=True StatefulSetNotFound]
  managedservices/invalid:
    conditions: [Ready=False Invalid, Stalled=True Invalid]
  managedservices/nameconflict:
    conditions: [Ready=False NameConflict, Stalled=True NameConflict]
  managedservices/refused:
    conditions: [Ready=False Refused, Stalled=True Refused]
  managedservices/externalipsnotallowed:
    conditions: [Ready=False ExternalIPsNotAllowed, Stalled=True ExternalIPsNotAllowed]
  managedservices/rejected:
    conditions: [Ready=False Rejected, Stalled=True Rejected]
  managedservices/noreadypods:
    conditions: [NoReadyPods=True NoReadyPods, Ready=True AsDeclared]
  serviceoverrides/targetnotfound:
    conditions: [Ready=False TargetNotFound, Reconciling=True TargetNotFound]
  serviceoverrides/waitingforcreation:
    conditions: [Ready=False WaitingForCreation, Reconciling=True WaitingForCreation]
  serviceoverrides/portnotfound:
    conditions: [Ready=False PortNotFound, Stalled=True PortNotFound]
  serviceoverrides/notapplicable:
    conditions: [Ready=False NotApplicable, Stalled=True NotApplicable]
  serviceoverrides/awaitingaddress:
    conditions: [Ready=False AwaitingAddress, Reconciling=True AwaitingAddress]
  serviceoverrides/conflict:
    conditions: [Ready=False Conflict, Stalled=True Conflict]
  managedservices/over-quota:
    conditions: [Ready=False Rejected, Stalled=True Rejected]
  clusterserviceoverrides/report:
    conditions: [Ready=True Reported]
  clusterserviceoverrides/enforce:
    conditions: [Ready=True AsDeclared]
metrics:
  controller_runtime_reconcile_total:
    labels: [controller, result]
    type: counter
  controller_runtime_reconcile_errors_total:
    labels: [controller]
    type: counter
  controller_runtime_reconcile_time_seconds_bucket:
    labels: [controller, le]
    type: histogram
  controller_runtime_reconcile_time_seconds_count:
    labels: [controller]
    type: histogram
  controller_runtime_reconcile_time_seconds_sum:
    labels: [controller]
    type: histogram
  workqueue_depth:
    labels: [name]
    type: gauge
  rest_client_requests_total:
    labels: [code, method]
    type: counter
  leader_election_master_status:
    labels: [name]
    type: gauge
  moorline_service_writes_total:
    labels: [action]
    type: counter
  moorline_fights_total:
    labels: [namespace, service]
    type: counter
  moorline_override_resends_total:
    labels: [namespace, service]
    type: counter
  moorline_admission_requests_total:
    labels: [operation, result]
    type: counter
  moorline_webhook_problem:
    labels: []
    type: gauge
  moorline_stalled_watches:
    labels: []
    type: gauge
