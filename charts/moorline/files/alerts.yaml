# A Prometheus rule file. The chart makes its PrometheusRule from it, with the release's own job in place of this one.
groups:
- name: moorline
  rules:
  - alert: MoorlineDown
    expr: absent(up{job="moorline-system/moorline"}) or max by (job) (up{job="moorline-system/moorline"}) == 0
    for: 3m
    labels: {severity: critical}
    annotations:
      summary: No replica of Moorline's operator can be scraped.
      description: >-
        Services are not repaired, followers miss failovers, and updates of some pinned Services are refused.
        Read the Events and the logs of the operator's pods. If the pods are ready, check that Prometheus
        scrapes them as the job {{ $labels.job }}.

  - alert: MoorlineNoLeader
    expr: max by (job) (leader_election_master_status{job="moorline-system/moorline"}) == 0
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: Moorline's operator runs, but no replica leads.
      description: >-
        The webhook still holds pins, but Services are not repaired and followers miss failovers.
        Look for "lease not renewed" in the operator's log, which gives the cause. Check that no other
        copy of the operator holds the Lease.

  - alert: MoorlineReplicaNotReady
    expr: moorline_ready{job="moorline-system/moorline"} == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: A replica of Moorline's operator runs, but is not ready.
      description: >-
        The replica at {{ $labels.instance }} may be doing no work, and the alerts on resources cannot fire from it.
        Its /readyz says why. The usual cause is a missing right, after the image was upgraded without the chart.

  - alert: MoorlineWatchStalled
    expr: moorline_stalled_watches{job="moorline-system/moorline"} > 0
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: A replica of Moorline's operator gets no news from the API server.
      description: >-
        The replica at {{ $labels.instance }} works from old data, and its liveness probe will restart it.
        If that repeats, check the API server and any proxy in front of it. Its /healthz names the watch.

  - alert: MoorlineReconcileErrors
    expr: >-
      sum by (job, controller) (rate(controller_runtime_reconcile_errors_total{job="moorline-system/moorline"}[10m])) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: Moorline's {{ $labels.controller }} controller keeps failing.
      description: >-
        Look for "will retry" in the leader's log, which names the resource and the error.
        Common causes are a quota, an admission policy and a missing right.

  - alert: MoorlineResourceStalled
    expr: >-
      max without (instance, pod, state, reason)
      (moorline_resource_state{job="moorline-system/moorline", state="Stalled"})
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.name }} is stalled."
      description: >-
        What it declares may not be in effect, and Moorline cannot go on by itself.
        Run `kubectl describe` on it. The message of its Stalled condition says what to change.

  - alert: MoorlineResourceNotReady
    expr: >-
      max without (instance, pod, state, reason)
      (moorline_resource_state{job="moorline-system/moorline", state=~"Reconciling|Stalled|Terminating"})
      unless on (job, kind, namespace, exported_namespace, name)
      ALERTS{alertname="MoorlineResourceStalled", alertstate="firing"}
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.name }} has not become ready."
      description: >-
        Run `kubectl describe` on it. The message of its Ready condition says what it waits for.
        With the reason TargetNotFound, correct the override's target or delete the override.

  - alert: MoorlineWebhookUnreachable
    expr: min by (job) (moorline_webhook_reachable{job="moorline-system/moorline"}) == 0
    for: 3m
    labels: {severity: critical}
    annotations:
      summary: The API server does not reach Moorline's webhook.
      description: >-
        Owners can undo pins, and updates of some pinned Services are refused.
        Look for "webhook not in effect" in the leader's log. Check that the webhook's Service has endpoints,
        and that no firewall or NetworkPolicy keeps the control plane from the webhook's port.

  - alert: MoorlineWebhookProblem
    expr: >-
      max by (job) (moorline_webhook_problem{job="moorline-system/moorline"}) == 1
      unless on (job) moorline_webhook_reachable{job="moorline-system/moorline"} == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Moorline cannot write or check its webhook configuration.
      description: >-
        Owners may be able to undo pins. Look for "webhook not in effect" in the operator's log, which gives the cause.
        If the MutatingWebhookConfiguration or the right to update it has gone, install Moorline again.

  - alert: MoorlineCertificateNotRenewed
    # It is renewed after a third of its lifetime.
    expr: >-
      (time() - moorline_webhook_certificate_issued_timestamp_seconds{job="moorline-system/moorline"})
      / (moorline_webhook_certificate_expiration_timestamp_seconds{job="moorline-system/moorline"}
      - moorline_webhook_certificate_issued_timestamp_seconds{job="moorline-system/moorline"}) > 0.5
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Moorline's webhook certificate is past half of its lifetime.
      description: >-
        Once it expires, the API server cannot call the replica at {{ $labels.instance }}. A replica serves a new
        certificate only after it has added it to the MutatingWebhookConfiguration. Check that the operator may
        update that object, and that nothing else rewrites it.

  - alert: MoorlineMirrorLagging
    expr: max without (instance, pod) (moorline_mirror_lag_seconds{job="moorline-system/moorline"}) > 30
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: Service {{ $labels.service }} has out-of-date endpoints.
      description: >-
        Its clients may still reach the old primary of the Service that it follows.
        Run `kubectl describe` on its ManagedService. Resume it if it is suspended. Otherwise look for a quota,
        a policy or a missing right that keeps Moorline from writing EndpointSlices.
